#include "halftree/core/base/bytes.hpp"

#include "testing/buffer.hpp"
#include "testing/catch.hpp"

namespace halftree {
namespace {

using namespace testing;

TEST_CASE("Fields are little-endian and unpadded", "[base]") {
  const Buffer bytes = from_hex("01020304050607");
  ByteWriter writer;
  writer.write<uint8_t>(1).write<uint32_t>(0x05040302).append({}).append(Buffer{6, 7});
  CHECK(writer.release() == bytes);

  ByteReader reader(bytes);
  CHECK(reader.read<uint8_t>() == 1);
  CHECK(reader.read<uint32_t>() == 0x05040302);
  CHECK(reader.take(0).empty());
  CHECK(copy_of(reader.take(2)) == Buffer{6, 7});
  CHECK_NOTHROW(reader.finish());
}

TEST_CASE("A reader neither passes its end nor stops short of it", "[base]") {
  const Buffer bytes(GENERATE(0, 1, 7));
  ByteReader reader(bytes);
  CHECK_THAT(refusal([&] { reader.read<uint64_t>(); }), says("cut short"));
  CHECK_THAT(refusal([&] { reader.take(bytes.size() + 1); }), says("cut short"));
  CHECK_THAT(refusal([&] { reader.take(SIZE_MAX); }), says("cut short"));
  if (!bytes.empty()) CHECK_THAT(refusal([&] { reader.finish(); }), says("bytes follow"));
  CHECK(reader.take(bytes.size()).size() == bytes.size());
}

}  // namespace
}  // namespace halftree
