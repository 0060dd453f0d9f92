#include "halftree/schemes/fss/pir.hpp"

#include "testing/catch.hpp"
#include "testing/dealt.hpp"

namespace halftree::fss {
namespace {

using namespace testing;

Shape query_shape(Layout layout, const char* group = "bit") {
  return {Function::point, layout, 12, arith::Group::parse(group)};
}

TEST_CASE("Two servers' answers XOR to the record, however each divides its database", "[fss]") {
  SeededRandom random;
  const Shape shape = query_shape(GENERATE(Layout::wide, Layout::narrow));
  const size_t size = GENERATE(1, 3, 17, 32, 33, 131);
  const size_t count = GENERATE(0, 1, 9, 1023, 1025, 4096);
  CAPTURE(describe(shape), size, count);
  const Buffer database = random.bytes(count * size);
  const Dealt queries(shape, {0, 8, 1022, 1024, random.point(12), 4095}, random);

  // Both servers XOR into one buffer. The second takes pieces of 333 records, the last first.
  Buffer answers(queries.alphas.size() * size);
  PirServer server(shape, size);
  server.accumulate(queries.keys(0), 0, database, answers);
  for (size_t end = count; end > 0;) {
    const size_t first = end - std::min<size_t>(end, 333);
    server.accumulate(queries.keys(1), first, slice(database, first * size, (end - first) * size),
                      answers);
    end = first;
  }

  Buffer expected;
  for (const Index alpha : queries.alphas) {
    append(expected,
           alpha < count ? slice(database, static_cast<size_t>(alpha) * size, size) : Buffer(size));
  }
  CHECK(answers == expected);
}

TEST_CASE("A server refuses other groups, and records past the domain", "[fss]") {
  CHECK_THAT(refusal([] { PirServer(query_shape(Layout::wide, "u8"), 1); }), says("not u8"));
  SeededRandom random;
  const Dealt query(query_shape(Layout::wide), {0}, random);
  Buffer answer(1);
  CHECK_THROWS_AS(PirServer(query.shape, 1).accumulate(query.keys(0), 0, Buffer(4097), answer),
                  BadInput);
}

}  // namespace
}  // namespace halftree::fss
