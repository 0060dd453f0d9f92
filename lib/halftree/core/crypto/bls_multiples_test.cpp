#include "halftree/core/crypto/bls12_381.hpp"
#include "testing/catch.hpp"
#include "testing/curve.hpp"

namespace halftree::crypto::bls {
namespace {

using namespace testing;

Scalar top_digit(uint64_t digit) {
  return plain::reduce<Scalar>(bytes_in(Scalar{{0, 0, 0, digit << 56}}));
}

// Each comes with its negative, which has the other parity, and so the opposite digits.
Scalars exceptional_scalars() {
  Scalars scalars;
  // Zero is written as r, so its last addition cancels. The others end in every digit of 4 bits.
  for (uint64_t small = 0; small <= 32; ++small) scalars.push_back(scalar_of(small));
  // From the bottom up, with digits of 8 bits, it doubles at 2d * 2^248 - r: the top digit is
  // d = 0x73, and the rest add up to d * 2^248 - r.
  const Scalar doubling = top_digit(2 * 0x73);
  scalars.insert(scalars.end(), {doubling, doubling + scalar_of(2), doubling - scalar_of(2),
                                 top_digit(0x73), arith::inverse(scalar_of(2))});
  // Runs of the least and the greatest digit, up to the ends of digits and of limbs.
  for (const size_t bit : {7, 8, 9, 63, 64, 65, 128, 192, 247, 248, 249, 254}) {
    Scalar power{};
    power.limbs.at(bit / 64) = uint64_t{1} << bit % 64;
    scalars.insert(scalars.end(), {power - Scalar::one(), power, power + Scalar::one()});
  }
  for (const Scalar& scalar : Scalars(scalars)) scalars.push_back(negated(scalar));
  return scalars;
}

void check_generator_multiples(const Scalars& scalars) {
  const G1s expected = g1_times_each(scalars);
  for (const auto method : {generator_multiples, generator_multiples_in_bulk}) {
    G1s points(scalars.size(), g1_generator());
    method(scalars, points);
    for (size_t i = 0; i < points.size(); ++i) {
      CAPTURE(method == generator_multiples, points.size(), i, scalars[i].limbs);
      REQUIRE(points[i] == expected[i]);
    }
  }
}

TEST_CASE("Both methods give the generator's multiples", "[crypto][bls]") {
  for (const size_t count : {0, 1, 2, 100}) check_generator_multiples(random_scalars(count));
}

TEST_CASE("Exceptional scalars give their multiples, and spoil no other's", "[crypto][bls]") {
  check_generator_multiples(exceptional_scalars());
  for (const Scalar& scalar : {Scalar{}, top_digit(2 * 0x73), negated(top_digit(2 * 0x73))}) {
    check_generator_multiples({scalar});
    check_generator_multiples({scalar, scalar});
  }
}

TEST_CASE("Every entry of the generator's tables is right", "[crypto][bls]") {
  // Bit 0 makes the scalar odd, and each eight bits above it give a digit.
  Scalars scalars(256);
  for (uint64_t digit = 0; digit < 256; ++digit) {
    Scalar digits{};
    digits.limbs.fill(digit * 0x0101010101010101);
    digits.limbs[3] = digits.limbs[3] << 8 >> 8 | digit % 0x39 << 56;
    scalars[digit] = digits + digits + Scalar::one();
  }
  check_generator_multiples(scalars);
}

TEST_CASE("A sum of one multiple is right for exceptional scalars", "[crypto][bls]") {
  const G1 point = g1_times(random_scalars(1)[0]);
  for (const Scalar& scalar : exceptional_scalars()) {
    CAPTURE(scalar.limbs);
    REQUIRE(sum_of_multiples({&point, 1}, {&scalar, 1}) == multiple_of(point, scalar));
  }
}

TEST_CASE("A sum of multiples is right on either side of a job, on any threads", "[crypto][bls]") {
  const size_t count = GENERATE(0, 1, 2, 85, 86, 87, 173);
  CAPTURE(count);
  const Scalars logs = random_scalars(count);
  const Scalars scalars = random_scalars(count, 2);
  const G1s points = g1_times_each(logs);
  const G1 expected = g1_times(plain::dot(logs, scalars));
  CHECK(sum_of_multiples(points, scalars) == expected);
  CHECK(sum_of_multiples(points, scalars, 3) == expected);
}

TEST_CASE("A sum of multiples takes equal, opposite and identity points", "[crypto][bls]") {
  const Scalars some = random_scalars(2);
  const Scalar& s = some[1];
  for (const Scalar& first : {some[0], Scalar{}}) {
    for (const Scalar& second : {some[0], negated(some[0]), Scalar{}}) {
      const Scalars logs = {first, second};
      for (const Scalars& scalars : {Scalars{s, s}, {s, negated(s)}, {s, Scalar{}}, Scalars(2)}) {
        CHECK(sum_of_multiples(g1_times_each(logs), scalars) ==
              g1_times(plain::dot(logs, scalars)));
      }
    }
  }

  // The sums of two jobs are equal, or opposite.
  for (const Scalar& last : {some[0], negated(some[0])}) {
    G1s points(87);
    points.front() = g1_times(some[0]);
    points.back() = g1_times(last);
    CHECK(sum_of_multiples(points, Scalars(87, s)) == g1_times((some[0] + last) * s));
  }
}

}  // namespace
}  // namespace halftree::crypto::bls
