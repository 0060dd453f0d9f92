#include "halftree/schemes/fss/key_file.hpp"

#include "testing/catch.hpp"
#include "testing/dealt.hpp"
#include "testing/files.hpp"

namespace halftree::fss {
namespace {

using namespace testing;

// A file of two keys in one frame, before it is given its checksums.
struct KeyFile {
  // Offsets within the parameters.
  static constexpr size_t kLevel = 0, kBits = 2, kLayout = 3, kFamily = 4, kSize = 5;

  std::string cause() const {
    return refusal([&] {
      MemoryReader reader(container_of(header, {frame}, 2));
      for (KeyReader keys(reader.container); keys.next();) continue;
    });
  }

  SeededRandom random;
  Dealt dealt{Shape(Function::comparison, GENERATE(Layout::wide, Layout::narrow), 5,
                    arith::Group::parse("mod:1000")),
              {3, 30},
              random};
  file::Header header = key_header(dealt.keys(1).parameters, {});
  Buffer frame = dealt.halves[1];
};

TEST_CASE("Keys of every shape survive a file", "[fss]") {
  SeededRandom random;
  const unsigned party = GENERATE(0, 1);
  for (const Shape& shape : sample_shapes(GENERATE(1U, 128U))) {
    INFO(describe(shape));
    const Dealt dealt(shape, random.points(shape.bits(), 4), random);
    const Keys keys = dealt.keys(party);
    const std::vector<Buffer> frames = {copy_of(keys.slice(0, 2).bytes),
                                        copy_of(keys.slice(2, 2).bytes)};
    MemoryReader file(container_of(key_header(keys.parameters, {}), frames, 2));

    KeyReader reader(file.container);
    REQUIRE((reader.parameters() == keys.parameters));
    for (const Buffer& frame : frames) REQUIRE(copy_of(reader.next().value().bytes) == frame);
    REQUIRE_FALSE(reader.next().has_value());
  }
}

TEST_CASE("A key file's header has the documented bytes", "[fss]") {
  const Shape shape(Function::comparison, Layout::narrow, 20, arith::Group::parse("mod:1000"));
  const file::Header header = key_header({shape, 1}, {7, 8});
  CHECK(header.kind == file::Kind::dcf_key);
  CHECK(header.party == 1);
  CHECK(header.id == Block{7, 8});
  CHECK(header.parameters == from_hex("8000140103e803000000000000"));
  CHECK(header.version == 2);
}

TEST_CASE_METHOD(KeyFile, "Parameters that no key has are refused", "[fss]") {
  REQUIRE(cause() == "(accepted)");
  const file::Header sound = header;
  const auto check = [&](const char* expected) {
    CHECK_THAT(cause(), says(expected));
    header = sound;
  };
  const auto check_byte = [&](size_t at, uint8_t value, const char* expected) {
    CAPTURE(at, value);
    header.parameters.at(at) = value;
    check(expected);
  };

  check_byte(kLevel, 192, "no key has");
  check_byte(kLayout, 2, "no key has");
  check_byte(kBits, 0, "1 to 128 bits");
  check_byte(kBits, 129, "1 to 128 bits");
  check_byte(kBits, 6, "whole records");
  for (const uint8_t family : {0, 1, 4, 255}) check_byte(kFamily, family, "no such group");
  store<uint64_t>(&header.parameters[kSize], 1);
  check("no such group");

  header.party = 2;
  check("no key has");
  header.kind = file::Kind::pprf_key;
  check("where a DPF, DCF, DMPF or DMIF key is needed");
  header.parameters.push_back(0);
  check("bytes follow");
  for (size_t size = 0; size < sound.parameters.size(); ++size) {
    header.parameters.resize(size);
    check("cut short");
  }
}

TEST_CASE_METHOD(KeyFile, "A residue that is not below its modulus is refused, in any place",
                 "[fss]") {
  const Shape& shape = dealt.shape;
  for (const size_t end : {shape.salt_offset(), shape.key_bytes() + shape.salt_offset()}) {
    for (size_t i = 1; i <= shape.slots() + shape.depth(); ++i) {
      CAPTURE(end, i);
      store<uint64_t>(&frame[end - 8 * i], 1000);
      CHECK_THAT(cause(), says("not below its modulus"));
      store<uint64_t>(&frame[end - 8 * i], 999);
      CHECK(cause() == "(accepted)");
    }
  }
}

}  // namespace
}  // namespace halftree::fss
