#include "halftree/schemes/dkg/keys.hpp"

#include <set>

#include "halftree/schemes/fss/pair.hpp"
#include "testing/catch.hpp"
#include "testing/parties.hpp"
#include "testing/shared_points.hpp"

namespace halftree::dkg {
namespace {

using arith::Group;
using fss::Function;
using fss::Layout;
using fss::Shape;
using testing::SharedPoints;

struct Made {
  std::array<std::optional<Batch>, 2> batches;
  channel::Traffic online;  // Party 0's, after the set-up.

  fss::Keys keys(unsigned party) const {
    return {batches[party].value().parameters, batches[party].value().keys};
  }
};

Made generated(const SharedPoints& points, unsigned threads = 1) {
  Made made;
  channel::Traffic setup;
  const auto outcomes = testing::run_both([&](channel::Session& session, unsigned party) {
    const auto note_setup = [&](uint64_t nodes) {
      if (party == 0 && nodes == 0) setup = session.channel().traffic();
    };
    const Setting setting{.threads = threads, .progress = note_setup};
    made.batches[party] = generate_keys(session, party, setting, points.shape, points.alphas[party],
                                        points.betas[party]);
  });
  REQUIRE(outcomes[0].message + outcomes[1].message == "");
  const channel::Traffic all = outcomes[0].traffic;
  made.online = {all.bytes_sent - setup.bytes_sent, all.bytes_received - setup.bytes_received,
                 all.rounds - setup.rounds};
  return made;
}

void require_right(const SharedPoints& points, const Made& made) {
  REQUIRE(made.keys(0).size() == points.alphas[0].size());
  size_t wrong = 0;
  for (size_t i = 0; i < points.alphas[0].size(); ++i) {
    if (points.table(made.keys(0).slice(i, 1), made.keys(1).slice(i, 1)) != points.table(i, 1))
      ++wrong;
  }
  REQUIRE(wrong == 0);
  REQUIRE_FALSE(fss::find_invalid_vartime(made.keys(0), made.keys(1)));
}

TEST_CASE("every pair of shares of a small domain gives keys that evaluate rightly", "[large]") {
  const Function function = GENERATE(Function::point, Function::comparison);
  const Layout layout = GENERATE(Layout::wide, Layout::narrow);
  const std::string group = GENERATE("bit", "u8", "u128", "xor24", "xor4096", "mod:6");
  const unsigned bits = GENERATE(1, 4);
  CAPTURE(function, layout, group, bits);
  std::array<std::vector<Index>, 2> shares;
  for (Index both = 0; both >> 2 * bits == 0; ++both) {
    shares[0].push_back(both & last_index(bits));
    shares[1].push_back(both >> bits);
  }
  testing::SeededRandom random;
  const SharedPoints points({function, layout, bits, Group::parse(group)}, shares, random);
  require_right(points, generated(points));
}

TEST_CASE("keys without a dealer are right where a tree stands over the slots") {
  const Function function = GENERATE(Function::point, Function::comparison);
  const auto [layout, group] =
      GENERATE(table<Layout, std::string>({{Layout::wide, "bit"},
                                           {Layout::wide, "u32"},
                                           {Layout::narrow, "u64"},
                                           {Layout::wide, "mod:18446744073709551557"}}));
  CAPTURE(function, layout, group);
  testing::SeededRandom random;
  std::vector<Index> alphas = random.points(12, 7);
  alphas.insert(alphas.end(), {0, 4095});
  const auto points = SharedPoints::of({function, layout, 12, Group::parse(group)}, alphas, random);
  require_right(points, generated(points));
}

TEST_CASE("levels and batches one either side of a job give the same keys on any threads",
          "[large]") {
  const auto [bits, count] =
      GENERATE(table<unsigned, size_t>({{3, 0}, {3, 255}, {3, 257}, {14, 3}, {15, 2}, {17, 2}}));
  CAPTURE(bits, count);
  testing::SeededRandom random;
  const auto points =
      SharedPoints::of({Function::comparison, Layout::narrow, bits, Group::parse("u16")},
                       random.points(bits, count), random);
  const Made made = generated(points, 3);
  require_right(points, made);
  CHECK(std::ranges::equal(made.keys(1).bytes, generated(points).keys(1).bytes));
}

// Section 5.2 and 5.3, less the lambda / t that a tweakable hash saves. In a ring, each product
// with t_0 - t_1 sends an element and a bit, where the paper's sends two elements. A key's own
// offset costs a block for each inner level.
TEST_CASE(
    "the narrow layout takes the paper's rounds, and its bits but for the offsets, for one key or "
    "many") {
  const Function function = GENERATE(Function::point, Function::comparison);
  const std::string name = GENERATE("xor128", "u64");
  const uint64_t count = GENERATE(8, 40);
  constexpr uint64_t kBits = 7;
  const Group group = Group::parse(name);
  const bool is_ring = group.family() == Group::Family::ring;
  const uint64_t corrections = function == Function::point ? 1 : kBits + 1;
  const uint64_t paper = (kBits + 1) * 129 + (2 * corrections - 1) * group.bits() +
                         (is_ring ? 2 * corrections * group.bits() : 0);
  const uint64_t saved = is_ring ? corrections * (group.bits() - 1) : 0;

  testing::SeededRandom random;
  const Made made = generated(SharedPoints::of({function, Layout::narrow, kBits, group},
                                               random.points(kBits, count), random));
  CHECK(made.online.rounds == kBits + (is_ring ? 4 : 3));
  CHECK(made.online.bytes_sent ==
        count * (paper - saved + 128 * (kBits - 1)) / 8 + 8 * made.online.rounds);
  CHECK(made.online.bytes_received == made.online.bytes_sent);
}

TEST_CASE("the wide layout makes its slots in the rounds of its tree") {
  testing::SeededRandom random;
  const Shape shape(Function::point, Layout::wide, 20, Group::parse("bit"));
  CHECK(generated(SharedPoints::of(shape, {5}, random)).online.rounds == shape.depth() + 2);
}

TEST_CASE("each pair of a batch has its own roots, offset and salt") {
  testing::SeededRandom random;
  const Made made =
      generated(SharedPoints::of({Function::comparison, Layout::narrow, 2, Group::parse("u8")},
                                 std::vector<Index>(64, 1), random));
  std::set<uint64_t> high_words;
  for (size_t i = 0; i < 64; ++i) {
    const auto root0 = load<Block>(made.keys(0)[i]);
    const auto root1 = load<Block>(made.keys(1)[i]);
    const Block salt = made.keys(0).parameters.salt_of(made.keys(0)[i]);
    for (const Block block : {root0, root1, root0 ^ root1, salt}) high_words.insert(block.high);
  }
  CHECK(high_words.size() == 4 * 64);
}

TEST_CASE("what no party could expand is refused, with the reason") {
  const auto refusal = [](unsigned bits, const char* group, uint64_t keys) {
    return testing::refusal([&] {
      require_feasible({Function::comparison, Layout::wide, bits, Group::parse(group)}, keys);
    });
  };
  CHECK(refusal(kMaxBits, "u64", 256) == "(accepted)");
  CHECK(refusal(24, "u128", kMaxKeys) == "(accepted)");
  CHECK_THAT(refusal(kMaxBits + 1, "bit", 0), testing::says("domain, so the limit is 36 bits"));
  CHECK_THAT(refusal(kMaxBits, "bit", 257), testing::says("at most 256 points"));
  CHECK_THAT(refusal(1, "bit", kMaxKeys + 1), testing::says("at most 1048576 points"));
  CHECK_THAT(refusal(24, "xor4096", kMaxKeys), testing::says("in memory at once"));
}

}  // namespace
}  // namespace halftree::dkg
