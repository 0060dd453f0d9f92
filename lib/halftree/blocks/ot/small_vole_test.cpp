#include "halftree/blocks/ot/small_vole.hpp"

#include "testing/catch.hpp"
#include "testing/dealt_ots.hpp"
#include "testing/plain_field.hpp"

namespace halftree::ot {
namespace {

using namespace testing;
using channel::Message;
using channel::Session;

constexpr size_t kDigits = 3;

struct Planted : DealtOts {
  explicit Planted(unsigned bits, const Edit& edit = {}) : DealtOts(kDigits * bits) {
    run([&](Session& s) { sender = SmallVoles::choose(s, chosen, kDigits, bits); },
        [&](Session& s) { receiver = SmallVoles::offer(s, offered, kDigits, bits); }, edit);
  }

  std::optional<SmallVoles> sender, receiver;
};

template <class Field>
struct Expanded {
  Expanded(const SmallVoles& voles, size_t digit, uint64_t first, size_t count)
      : u(count), v(voles.bits() * count) {
    voles.expand<Field>(digit, first, u, v);
  }

  std::vector<Field> u, v;
};

TEMPLATE_TEST_CASE("In a small VOLE, v - d * u is the same for both parties", "[ot]", kernel::Gf128,
                   arith::P61, arith::Gold384, arith::BlsFr) {
  for (const auto& [bits, count] : {std::pair{1U, 1UL}, {3U, 129UL}, {4U, 515UL}, {8U, 17UL}}) {
    const Planted planted(bits);
    REQUIRE(planted.errors() == "");
    for (size_t i = 0; i < kDigits; ++i) {
      CAPTURE(bits, i);
      const Expanded<TestType> sent(*planted.sender, i, 0, count);
      const Expanded<TestType> got(*planted.receiver, i, 0, count);
      size_t wrong = 0;
      for (size_t at = 0; at < got.v.size(); ++at) {
        const bool is_set = (planted.sender->digit(i) >> at / count & 1) == 1;
        const TestType d = is_set ? TestType::one() : TestType{};
        wrong += plain::multiply_add(d, sent.u[at % count], got.v[at]) !=
                 plain::multiply_add(d, got.u[at % count], sent.v[at]);
      }
      CHECK(wrong == 0);
      // The sender lacks a seed, and so the values.
      CHECK(sent.u[0] != got.u[0]);
      CHECK(Expanded<TestType>(*planted.receiver, i, count - 1, 1).u[0] == got.u.back());
    }
  }
}

TEST_CASE("A small VOLE catches inconsistent seed trees", "[ot]") {
  // Both of a level's sums change, so the sender's choice does not matter.
  const size_t level = GENERATE(range(size_t{0}, 4 * kDigits));
  const Planted planted(4, on_each(Message::seed_tree_sums, [&](MutableBytes sums) {
                          for (const size_t side : {0, 1}) sums[32 * level + 16 * side] ^= 2;
                        }));
  CHECK(caught(planted.outcomes[0], "seed trees are inconsistent"));
}

}  // namespace
}  // namespace halftree::ot
