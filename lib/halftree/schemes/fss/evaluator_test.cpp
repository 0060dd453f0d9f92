#include "halftree/schemes/fss/evaluator.hpp"

#include <set>

#include "testing/catch.hpp"
#include "testing/dealt.hpp"
#include "testing/plain_fss.hpp"

namespace halftree::fss {
namespace {

using namespace testing;

// The three ways to evaluate, on one Evaluator. Each returns every key at every point.
class Ways {
 public:
  explicit Ways(const Shape& shape) : evaluator_(shape) {}

  Buffer range(const Keys& keys, Index first, size_t count) {
    return guarded(keys.size() * count,
                   [&](MutableBytes shares) { evaluator_.range(keys, first, count, shares); });
  }

  Buffer points(const Keys& keys, const Points& xs) {
    return guarded(keys.size() * xs.size(),
                   [&](MutableBytes shares) { evaluator_.points(keys, xs, shares); });
  }

  Buffer pairwise(const Keys& keys, const Points& xs) {
    Buffer paired_keys;
    Points paired_points;
    for (size_t i = 0; i < keys.size(); ++i) {
      for (const Index x : xs) {
        append(paired_keys, keys.slice(i, 1).bytes);
        paired_points.push_back(x);
      }
    }
    return guarded(paired_points.size(), [&](MutableBytes shares) {
      evaluator_.pairwise({keys.parameters, paired_keys}, paired_points, shares);
    });
  }

 private:
  // The shares start as rubbish, and the bytes after them must stay so.
  template <class Evaluate>
  Buffer guarded(size_t count, Evaluate evaluate) {
    const Buffer guard(32, 0xd5);
    const size_t size = evaluator_.shape().group().vector_bytes(count);
    Buffer shares(size + guard.size(), guard[0]);
    evaluate(MutableBytes(shares).first(size));
    REQUIRE(slice(shares, size, guard.size()) == guard);
    shares.resize(size);
    return shares;
  }

  Evaluator evaluator_;
};

// The sum of what `evaluate` makes of each party's keys.
template <class Evaluate>
Buffer reconstruct(const Dealt& dealt, Evaluate evaluate) {
  return plain::add(dealt.shape.group(), evaluate(dealt.keys(0)), evaluate(dealt.keys(1)));
}

// Results are compared in parentheses, which keeps Catch from printing megabytes.
void check_range(Ways& ways, const Dealt& dealt, Index first, size_t count) {
  CAPTURE(first, count);
  const Buffer sum =
      reconstruct(dealt, [&](const Keys& keys) { return ways.range(keys, first, count); });
  REQUIRE((sum == dealt.values(points_from(first, count))));
}

void check_points(Ways& ways, const Dealt& dealt, const Points& xs) {
  const Buffer expected = dealt.values(xs);
  REQUIRE(
      (reconstruct(dealt, [&](const Keys& keys) { return ways.points(keys, xs); }) == expected));
  REQUIRE(
      (reconstruct(dealt, [&](const Keys& keys) { return ways.pairwise(keys, xs); }) == expected));
}

Buffer plain_shares(const Keys& keys, const Points& xs) {
  const Shape& shape = keys.parameters.shape;
  Buffer row;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Bytes key = keys.slice(i, 1).bytes;
    for (const Index x : xs)
      append(row, plain::Fss(shape, key).share(keys.parameters.party, key, x));
  }
  return plain::pack(shape.group(), row);
}

TEST_CASE("In a small domain, every alpha gives the right sum at every x, in every way", "[fss]") {
  SeededRandom random;
  const unsigned bits = GENERATE(range(1U, 6U));
  const Points domain = whole_domain(bits);
  for (const Shape& shape : sample_shapes(bits)) {
    INFO(describe(shape));
    Ways ways(shape);
    const Dealt dealt(shape, domain, random);
    check_range(ways, dealt, 0, domain.size());
    check_points(ways, dealt, domain);
  }
}

TEST_CASE("Around the size of a leaf, every alpha gives the right sum at every x", "[fss]") {
  SeededRandom random;
  for (const Shape& large : sample_shapes(kMaxDomainBits)) {
    for (unsigned bits = 6; bits <= large.slot_bits() + 2; ++bits) {
      const Shape shape(large.function(), large.layout(), bits, large.group());
      INFO(describe(shape));
      const Points domain = whole_domain(bits);
      Ways ways(shape);
      check_range(ways, Dealt(shape, domain, random), 0, domain.size());
      check_points(ways, Dealt(shape, {0, random.point(bits), domain.back()}, random), domain);
    }
  }
}

TEST_CASE("A beta of zero gives zero everywhere", "[fss]") {
  SeededRandom random;
  for (const Shape& shape : sample_shapes(GENERATE(1U, 11U))) {
    INFO(describe(shape));
    Ways ways(shape);
    const Dealt dealt(shape, {0, last_index(shape.bits())}, Buffer(2 * shape.group().bytes()),
                      random);
    check_range(ways, dealt, 0, size_t{1} << shape.bits());
  }
}

TEST_CASE("In a large domain, sums are right wherever a path leaves alpha's", "[fss]") {
  SeededRandom random;
  const unsigned bits = GENERATE(64U, 127U, 128U);
  for (const Shape& shape : sample_shapes(bits)) {
    Ways ways(shape);
    for (const Index alpha : {Index{0}, random.point(bits), last_index(bits)}) {
      CAPTURE(describe(shape), alpha);
      const Dealt dealt(shape, {alpha}, random);
      check_points(ways, dealt, points_around(alpha, bits));
      for (const Index centre : {Index{0}, alpha, alpha ^ Index{1} << 63, last_index(bits)}) {
        check_range(ways, dealt, start_around(centre, 37, bits), 37);
      }
    }
  }
}

TEST_CASE("A range may start and end anywhere, for any number of keys", "[fss]") {
  SeededRandom random;
  for (const Shape& shape : sample_shapes(20)) {
    Ways ways(shape);
    const size_t leaf = shape.slots();
    for (const size_t keys : {0, 1, 3}) {
      CAPTURE(describe(shape), keys);
      const Index centre = 64 * leaf;
      Points alphas(keys);
      for (Index& alpha : alphas) alpha = centre - 2 + random.below(5);
      const Dealt dealt(shape, alphas, random);
      for (const size_t before : std::set<size_t>{0, 1, 3, 8, leaf - 1, leaf, leaf + 1}) {
        for (const size_t after : std::set<size_t>{0, 1, 5, 8, leaf - 1, leaf, 2 * leaf + 1}) {
          check_range(ways, dealt, centre - before, before + after);
        }
      }
    }
  }
}

TEST_CASE("A range may cross many tiles", "[fss]") {
  SeededRandom random;
  for (const Shape& shape : sample_shapes(30)) {
    INFO(describe(shape));
    Ways ways(shape);
    // Whole tiles, whether shares or nodes fill them, and then ragged ones.
    const size_t count =
        std::bit_ceil(std::min(4096 * shape.slots(), (size_t{1} << 20) / shape.group().bits()));
    const Dealt dealt(shape, {count + random.below(count), 2 * count - 1}, random);
    check_range(ways, dealt, count, count);
    check_range(ways, dealt, count - 1, count + 2);
    check_range(ways, dealt, count + 1, count - 2);
  }
}

TEST_CASE("Each share is what the figures make of the key's bytes", "[fss]") {
  SeededRandom random;
  const unsigned bits = GENERATE(1U, 2U, 3U, 11U, 70U);
  for (const Shape& shape : sample_shapes(bits)) {
    Ways ways(shape);
    const Index alpha = random.point(bits);
    const Dealt dealt(shape, {alpha, random.point(bits)}, random);
    const size_t count = bits < 4 ? size_t{1} << bits : 11;
    const Index first = start_around(alpha, count, bits);
    const Points scattered = random.points(bits, 9);
    for (const Keys& keys : {dealt.keys(0), dealt.keys(1)}) {
      CAPTURE(describe(shape), keys.parameters.party);
      REQUIRE(ways.range(keys, first, count) == plain_shares(keys, points_from(first, count)));
      const Buffer expected = plain_shares(keys, scattered);
      REQUIRE(ways.points(keys, scattered) == expected);
      REQUIRE(ways.pairwise(keys, scattered) == expected);
    }
  }
}

TEST_CASE("Points may fill any part of a tile, and may repeat", "[fss]") {
  SeededRandom random;
  for (const Shape& shape : sample_shapes(11)) {
    Ways ways(shape);
    for (const size_t count : {0, 1, 63, 64, 65, 129}) {
      CAPTURE(describe(shape), count);
      check_points(ways, Dealt(shape, {2}, random), random.points(2, count));
      check_points(ways, Dealt(shape, random.points(2, count), random), {2});
    }
  }
}

TEST_CASE("A point outside the domain is refused", "[fss]") {
  SeededRandom random;
  const unsigned bits = GENERATE(1U, 64U, 127U, 128U);
  const Index last = last_index(bits);
  for (const Shape& shape : shapes_of(arith::Group::parse("u8"), bits)) {
    Ways ways(shape);
    const Dealt dealt(shape, {0}, random);
    const Keys keys = dealt.keys(0);
    CHECK_THAT(refusal([&] { ways.range(keys, last, 2); }), says("outside the domain"));
    if (bits == kMaxDomainBits) continue;
    Points xs(100);
    xs.back() = last + 1;
    CHECK_THAT(refusal([&] { ways.range(keys, last + 1, 1); }), says("outside the domain"));
    CHECK_THAT(refusal([&] { ways.points(keys, xs); }), says("outside the domain"));
    CHECK_THAT(refusal([&] { ways.pairwise(keys, xs); }), says("outside the domain"));
  }
}

}  // namespace
}  // namespace halftree::fss
