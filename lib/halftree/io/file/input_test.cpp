#include "halftree/io/file/input.hpp"

#include <thread>

#include "testing/catch.hpp"
#include "testing/files.hpp"
#include "testing/random.hpp"

namespace halftree::file {
namespace {

using namespace std::chrono_literals;
using namespace testing;

constexpr size_t kReadBytes = size_t{128} << 10;

Buffer drain(Input& input, size_t piece) {
  Buffer all;
  for (size_t size = piece; size == piece; input.consume(size)) {
    const Bytes window = input.peek(piece);
    size = std::min(piece, window.size());
    append(all, window.first(size));
  }
  return all;
}

TEST_CASE("An input gives its bytes in order, in pieces of any size", "[file]") {
  const size_t size =
      GENERATE(as<size_t>(), 0, 1, kReadBytes - 1, kReadBytes, kReadBytes + 1, 700'000);
  const size_t piece =
      GENERATE(as<size_t>(), 7, kReadBytes / 2 - 1, kReadBytes / 2, kReadBytes + 1, 500'000);
  CAPTURE(size, piece);
  const Buffer bytes = SeededRandom().bytes(size);

  Input memory(bytes);
  CHECK((drain(memory, piece) == bytes));

  const TempFolder folder;
  Input file = Input::open(folder.write("in", bytes));
  CHECK(file.size().value() == size);
  CHECK((drain(file, piece) == bytes));
  CHECK(file.consumed() == size);

  auto ends = make_pipe();
  const std::jthread writer([&bytes, end = std::move(ends.second)] { end.write({bytes}); });
  Input pipe(std::move(ends.first));
  CHECK_FALSE(pipe.size().has_value());
  CHECK((drain(pipe, piece) == bytes));
}

TEST_CASE("An input does not wait for more than it is asked for", "[file]") {
  auto [reader, writer] = make_pipe();
  Input input(std::move(reader));
  CHECK(input.peek(0).empty());
  writer.write({Buffer{1, 2, 3}});
  CHECK(copy_of(input.peek(1)) == Buffer{1, 2, 3});
  input.consume(1);
  writer.write({Buffer{4}});
  CHECK(copy_of(input.peek(2)) == Buffer{2, 3});
  CHECK(copy_of(input.peek(3)) == Buffer{2, 3, 4});
}

TEST_CASE("An input allocates for what arrives, not for what is asked", "[file]") {
  const TempFolder folder;
  Input input = Input::open(folder.write("in", Buffer(1000)));
  CHECK(input.peek(size_t{1} << 60).size() == 1000);
}

TEST_CASE("An input that cannot be read is named", "[file]") {
  const TempFolder folder;
  for (const std::string& path : {folder / "missing", folder / "."}) {
    CHECK_THAT(refusal<SystemError>([&] { Input::open(path).peek(1); }), says(path));
  }
}

}  // namespace
}  // namespace halftree::file
