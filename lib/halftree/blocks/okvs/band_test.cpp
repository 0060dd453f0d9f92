// The band OKVS, against the equation that defines decoding.
#include "halftree/blocks/okvs/band.hpp"

#include "testing/catch.hpp"
#include "testing/plain.hpp"
#include "testing/points.hpp"
#include "testing/random.hpp"

namespace halftree::okvs {
namespace {

using namespace testing;
using arith::Group;
using Bands = std::vector<Band>;

// The last two moduli are 2^63, and the product of the primes up to 47: most numbers are no units.
std::vector<Group> groups() {
  std::vector<Group> all;
  for (const char* name :
       {"bit", "xor24", "xor128", "u8", "u16", "u32", "u64", "u128", "mod:2", "mod:3", "mod:6",
        "mod:65537", "mod:18446744073709551557", "mod:18446744073709551615",
        "mod:9223372036854775808", "mod:614889782588491410"}) {
    all.push_back(Group::parse(name));
  }
  return all;
}

Bands bands_for(size_t count, SeededRandom& random) {
  Bands bands(count);
  bands_of(crypto::Aes(random.draw<Block>()), rows_for(count), points_from(0, count), bands);
  return bands;
}

Buffer decode(const Group& group, const Bands& bands, Bytes table, size_t row_bytes) {
  Buffer values;
  for (const Band& band : bands) {
    Buffer sum(row_bytes);
    for (size_t i = 0; i < kBandBits; ++i) {
      if ((band.bits >> i & 1) == 0) continue;
      sum =
          plain::add(group, std::move(sum), table.subspan((band.start + i) * row_bytes, row_bytes));
    }
    append(values, sum);
  }
  return values;
}

bool encode(const Group& group, const Bands& bands, Buffer values, Buffer& table) {
  return encode_vartime(group, bands, values, table);
}

TEST_CASE("A band is cut from its key's ciphertext, and lies in the table", "[okvs]") {
  const size_t count = GENERATE(0, 1, 63, 64, 65, 300);
  const size_t rows = GENERATE(as<size_t>{}, 80, 81, 1000, UINT32_MAX);
  SeededRandom random;
  const auto key = random.draw<Block>();
  const Points keys = random.points(128, count);
  Bands bands(count);
  bands_of(crypto::Aes(key), rows, keys, bands);
  for (size_t i = 0; i < count; ++i) {
    const auto hash =
        std::bit_cast<Uint128>(plain::aes(bytes_in(key), {std::bit_cast<Block>(keys[i])})[0]);
    REQUIRE(bands[i].bits == (hash % (Uint128{1} << 80) | 1));
    REQUIRE(Uint128{bands[i].start} == (hash >> 80) * (rows - 79) >> 48);
    REQUIRE(bands[i].start + kBandBits <= rows);
  }
}

TEST_CASE("Each band's rows add up to its value, in every group", "[okvs]") {
  SeededRandom random;
  for (const Group& group : groups()) {
    for (const size_t count : {0, 1, 2, 79, 81, 400}) {
      const size_t width = count == 81 ? 3 : 1;
      CAPTURE(group.name(), count);
      const Bands bands = bands_for(count, random);
      const Buffer values = random.elements(group, count * width);
      Buffer table = random.elements(group, rows_for(count) * width);
      REQUIRE(encode(group, bands, values, table));
      REQUIRE(group.contains(table));
      REQUIRE(decode(group, bands, table, width * group.bytes()) == values);
    }
  }
}

TEST_CASE("Encoding changes one row for each key, and leaves the others random", "[okvs]") {
  const Group group =
      Group::parse(GENERATE("xor64", "u64", "mod:18446744073709551557", "mod:614889782588491410"));
  const size_t count = GENERATE(1, 100);
  SeededRandom random;
  const Bands bands = bands_for(count, random);
  const Buffer before = random.elements(group, rows_for(count));
  Buffer table = before;
  REQUIRE(encode(group, bands, random.elements(group, count), table));
  // Each prime of a smooth modulus has pivots of its own, so look at one.
  const bool is_smooth = group.size() == 614889782588491410;
  size_t changed = 0;
  for (size_t at = 0; at < table.size(); at += 8) {
    const auto now = load<uint64_t>(&table[at]);
    const auto then = load<uint64_t>(&before[at]);
    changed += is_smooth ? now % 47 != then % 47 : now != then;
  }
  CHECK((is_smooth ? changed <= count : changed == count));

  // The solution depends on the values and the free rows alone.
  Buffer again = before;
  REQUIRE(encode(group, bands, decode(group, bands, before, 8), again));
  CHECK(again == before);
}

TEST_CASE("A system with no solution says so", "[okvs]") {
  SeededRandom random;
  for (const Group& group : groups()) {
    CAPTURE(group.name());
    const auto solves = [&](const Bands& bands) {
      Buffer values(bands.size() * group.bytes());
      values[0] = 1;
      Buffer table = random.elements(group, rows_for(bands.size()));
      return encode(group, bands, values, table);
    };
    Bands repeated = bands_for(50, random);
    repeated.back() = repeated.front();
    CHECK_FALSE(solves(repeated));
    CHECK_FALSE(solves({{0b11, 2}, {1, 2}, {1, 3}}));

    // Here twice a row must be 1.
    const bool has_half = group.family() == Group::Family::modular && group.size() % 2 == 1;
    CHECK(solves({{0b11, 0}, {0b11, 1}, {0b101, 0}}) == has_half);
  }
}

}  // namespace
}  // namespace halftree::okvs
