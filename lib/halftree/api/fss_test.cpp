#include "halftree/api/fss.hpp"

#include <fstream>

#include "testing/buffer.hpp"
#include "testing/catch.hpp"

namespace halftree::api {
namespace {

using namespace testing;

// Of a pair over u8.
Buffer sums_over(std::array<Keys, 2>& pair, Point first, size_t count) {
  Buffer sums(pair[0].share_bytes(count));
  Buffer other(sums.size());
  pair[0].evaluate_range(first, count, sums);
  pair[1].evaluate_range(first, count, other);
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += other[i];
  return sums;
}

TEST_CASE("The installed interface shares points and comparisons", "[api]") {
  const Point far = Point{1} << 100;
  const std::array alphas = {far + 1, far + 3};
  auto dpf = Keys::generate_dpf(128, "u8", alphas, Buffer{7, 9});
  auto dcf = Keys::generate_dcf(101, "u8", alphas, Buffer{7, 9});
  CHECK(sums_over(dpf, far, 4) == Buffer{0, 7, 0, 0, 0, 0, 0, 9});
  CHECK(sums_over(dcf, far, 4) == Buffer{7, 0, 0, 0, 9, 9, 9, 0});
  CHECK(sums_over(dcf, far, 0).empty());
  CHECK(std::tuple(dcf[1].size(), dcf[1].party(), dcf[1].bits(), dcf[1].group()) ==
        std::tuple(2U, 1U, 101U, "u8"));

  Buffer at_points(4);
  Buffer in_range(4);
  dpf[0].evaluate(std::array{far, far + 1}, at_points);
  dpf[0].evaluate_range(far, 2, in_range);
  CHECK(at_points == in_range);
}

TEST_CASE("Its keys survive a file, of any number of frames", "[api]") {
  const size_t count = GENERATE(0, 1, 40'000);
  const auto dealt = Keys::generate_dpf(4, "u8", std::vector<Point>(count, 5), Buffer(count, 3));
  std::array pair = {Keys::parse(dealt[0].serialize()), Keys::parse(dealt[1].serialize())};
  CHECK(sums_over(pair, 5, 1) == Buffer(count, 3));
}

TEST_CASE("It reads and writes the commands' files", "[api]") {
  const std::string name = GENERATE("dcf-narrow-u32.0", "dmpf-keywords.1", "dmif-okvs.0");
  std::ifstream stream(HALFTREE_TESTDATA "/samples/v1/" + name, std::ios::binary);
  const Buffer file{std::istreambuf_iterator<char>(stream), {}};
  Keys read = Keys::parse(file);
  Keys again = Keys::parse(read.serialize());  // Its frames may be cut otherwise.
  Buffer shares(read.share_bytes(20));
  Buffer same(again.share_bytes(20));
  read.evaluate_range(3, 20, shares);
  again.evaluate_range(3, 20, same);
  CHECK(same == shares);
  CHECK(std::ranges::equal(Bytes(again.serialize()).first(50), Bytes(file).first(50)));
  CHECK_THAT(refusal([&] { Keys::parse(Bytes(file).first(99)); }), says("cut short"));
}

TEST_CASE("It refuses what does not fit", "[api]") {
  const std::array<Point, 1> five = {5};
  const Buffer one = {1};
  CHECK_THAT(refusal([&] { Keys::generate_dpf(8, "u64", five, one); }), says("8 are needed"));
  CHECK_THROWS_AS(Keys::generate_dpf(2, "u8", five, one), std::runtime_error);
  CHECK_THROWS_AS(Keys::generate_dpf(129, "u8", five, one), std::runtime_error);
  CHECK_THROWS_AS(Keys::generate_dcf(8, "u7", five, one), std::runtime_error);
  auto pair = Keys::generate_dpf(8, "u8", five, one);
  Buffer shares(2);
  CHECK_THAT(refusal([&] { pair[0].evaluate(five, shares); }), says("1 are needed"));
  CHECK_THROWS_AS(pair[0].evaluate_range(255, 2, shares), std::runtime_error);
  CHECK_THAT(refusal([&] { pair[0].share_bytes(SIZE_MAX); }), says("in pieces"));
}

}  // namespace
}  // namespace halftree::api
