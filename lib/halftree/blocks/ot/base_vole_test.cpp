#include "halftree/blocks/ot/base_vole.hpp"

#include "testing/catch.hpp"
#include "testing/dealt_ots.hpp"
#include "testing/plain_field.hpp"

namespace halftree::ot {
namespace {

using namespace testing;
using arith::BlsFr;
using arith::Gold384;
using arith::P61;
using channel::Message;
using channel::Session;
using kernel::Gf128;

template <class Field>
struct Voles : DealtOts {
  explicit Voles(size_t count, const Edit& edit = {}) : DealtOts(BaseVole<Field>(count).ots()) {
    const BaseVole<Field> vole(count);
    run([&](Session& s) { sent = vole.send(s, chosen); },
        [&](Session& s) { received = vole.receive(s, offered); }, edit);
  }

  VoleKeys<Field> sent;
  SecretVector<Authenticated<Field>> received;
};

TEMPLATE_TEST_CASE("Base VOLE gives mac = key + value * Delta", "[ot]", Gf128, P61, Gold384,
                   BlsFr) {
  for (const size_t count : {1, 64, 65}) {
    CAPTURE(count);
    CHECK(BaseVole<TestType>(count).ots() >= TestType::kBits + 128);
    const Voles<TestType> voles(count);
    REQUIRE(voles.errors() == "");
    REQUIRE(voles.sent.keys.size() == count);
    REQUIRE(voles.received.size() == count);
    CHECK(voles.sender_kinds.contains(Message::base_vole_coefficients));
    CHECK(*voles.sent.delta != TestType{});
    std::set<Buffer> values;
    for (size_t i = 0; i < count; ++i) {
      const auto [value, mac] = voles.received[i];
      REQUIRE(mac == plain::multiply_add(value, *voles.sent.delta, voles.sent.keys[i]));
      values.insert(copy_of(bytes_in(value)));
    }
    CHECK(values.size() == count);
  }
}

TEMPLATE_TEST_CASE("Base VOLE catches inconsistent values, before it draws Delta", "[ot]", Gf128,
                   P61, Gold384, BlsFr) {
  // In the first row, the last, and the mask.
  const size_t row = GENERATE(0, 64, 65);
  const Voles<TestType> voles(65, on_each(Message::base_vole_corrections, [&](MutableBytes body) {
                                body[row * sizeof(TestType)] ^= 1;
                              }));
  CHECK(caught(voles.outcomes[0], "base VOLE is inconsistent"));
  CHECK(voles.sender_kinds == std::set{Message::base_vole_challenge});
  CHECK(voles.received.empty());
}

TEST_CASE("Base VOLE's transcripts are pinned", "[ot][vectors]") {
  CHECK(Voles<Gf128>(1).transcript ==
        "5ce0a19d9b23646e019b98e0d700c3c75e96ff4af0cb54d33ca32192a6f61553");
  CHECK(Voles<Gf128>(65).transcript ==
        "291b58d220d2c51fbd77e3dc3fa5287c417de1cd91d3c3641788c3768ffee021");
  CHECK(Voles<P61>(65).transcript ==
        "f8d8678c8668e7240490d01220b7de0ccab376ab0c91ebfdaaa7731d68f01cd8");
  CHECK(Voles<Gold384>(65).transcript ==
        "44fbd23b6aac608ac704942f1ead7ad9307c248be69c3eaf65fe9af6a71b287d");
  CHECK(Voles<BlsFr>(65).transcript ==
        "60c324b15002b4b9ae87d0eb7c3d41251e0544583389377b2e62d9b86b490a4c");
}

}  // namespace
}  // namespace halftree::ot
