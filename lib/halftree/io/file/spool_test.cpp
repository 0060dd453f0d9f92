#include "halftree/io/file/spool.hpp"

#include <set>
#include <thread>

#include "testing/catch.hpp"
#include "testing/files.hpp"
#include "testing/random.hpp"

namespace halftree::file {
namespace {

using namespace testing;

constexpr size_t kLimit = Spool::kMemoryBytes;

void check_holds(const Spool& spool, Bytes bytes) {
  REQUIRE(spool.size() == bytes.size());
  for (const size_t offset : {bytes.size(), bytes.size() / 3, size_t{0}}) {
    Buffer rest(bytes.size() - offset);
    spool.read(offset, rest);
    CHECK(std::ranges::equal(rest, bytes.subspan(offset)));
  }
  Buffer one(1);
  CHECK_THROWS_AS(spool.read(bytes.size(), one), std::logic_error);
}

TEST_CASE("A spool holds what is appended, on both sides of its memory limit", "[file]") {
  const size_t size =
      GENERATE(as<size_t>(), 0, 1, kLimit - 1, kLimit, kLimit + 1, kLimit + 3'000'000);
  CAPTURE(size);
  const Buffer bytes = SeededRandom().bytes(size);
  Spool spool;
  while (spool.size() < size) {
    spool.append(
        Bytes(bytes).subspan(spool.size(), std::min<size_t>(999'999, size - spool.size())));
  }
  check_holds(spool, bytes);
}

TEST_CASE("A spool on disk is read at any offset", "[file]") {
  const TempFolder folder;
  const Buffer bytes = SeededRandom().bytes(5000);
  Spool spool = Spool::in_folder(folder / "");
  for (size_t size = 1; spool.size() + size <= bytes.size(); ++size)
    spool.append(Bytes(bytes).subspan(spool.size(), size));
  for (size_t offset = 0; offset < 40; ++offset) {
    for (const size_t size : {0, 1, 16, 17, 2048, 4100}) {
      Buffer some(size);
      spool.read(offset, some);
      REQUIRE(std::ranges::equal(some, Bytes(bytes).subspan(offset, size)));
    }
  }
}

TEST_CASE("Spools of zeros put no block on disk twice", "[file]") {
  constexpr size_t kBytes = 320'000;
  const TempFolder folder;
  std::array spools = {Spool::in_folder(folder / ""), Spool::in_folder(folder / "")};
  for (Spool& spool : spools) {
    for (const size_t size : {size_t{7}, kBytes - 7}) spool.append(Buffer(size));
  }
  std::set<std::string> blocks;
  for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd")) {
    if (!std::filesystem::read_symlink(open).string().starts_with(folder / "")) continue;
    Input input = Input::open(open.path());
    const std::string_view text = text_of(input.peek(kBytes));
    for (size_t at = 0; at < text.size(); at += 16) blocks.emplace(text.substr(at, 16));
  }
  CHECK(blocks.size() == 2 * kBytes / 16);
}

TEST_CASE("A spool takes the rest of an input", "[file]") {
  const Buffer bytes = SeededRandom().bytes(GENERATE(10, 300'000));
  const size_t consumed = GENERATE(0, 1, 10);
  CAPTURE(bytes.size(), consumed);
  const auto check = [&](Input input) {
    input.peek(consumed);
    input.consume(consumed);
    check_holds(Spool(std::move(input)), Bytes(bytes).subspan(consumed));
  };

  check(Input(bytes));
  const TempFolder folder;
  check(Input::open(folder.write("in", bytes)));
  auto ends = make_pipe();
  const std::jthread writer([&bytes, end = std::move(ends.second)] { end.write({bytes}); });
  check(Input(std::move(ends.first)));
}

TEST_CASE("A spool reports a file that shrinks under it", "[file]") {
  const TempFolder folder;
  Buffer bytes(100);
  const Spool spool(Input::open(folder.write("in", bytes)));
  std::filesystem::resize_file(folder / "in", 99);
  CHECK_THAT(refusal<SystemError>([&] { spool.read(0, bytes); }), says("became shorter"));
}

}  // namespace
}  // namespace halftree::file
