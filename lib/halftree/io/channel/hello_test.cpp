#include "halftree/io/channel/hello.hpp"

#include "testing/catch.hpp"
#include "testing/parties.hpp"

namespace halftree::channel {
namespace {

using testing::says;

Hello hello_of(unsigned party) {
  return {"cot-extend", 2, {party, {"sender", "receiver"}}, {{"`count`", "1000"}}};
}

testing::Party greet(const Hello& hello, crypto::Digest* id = nullptr) {
  return [=](Session& session) {
    const crypto::Digest made = exchange_hello(session.channel(), session.random(), hello);
    if (id != nullptr) *id = made;
  };
}

TEST_CASE("both parties get one session id, which is fresh", "[channel]") {
  std::array<crypto::Digest, 4> ids{};
  for (const size_t seed : {0, 1}) {
    for (const auto& outcome : testing::run_parties(greet(hello_of(0), &ids[2 * seed]),
                                                    greet(hello_of(1), &ids[2 * seed + 1]), seed)) {
      CHECK(outcome.ok());
      CHECK(outcome.traffic == Traffic{520, 520, 1});
    }
  }
  CHECK(ids[0] == ids[1]);
  CHECK(ids[2] == ids[3]);
  CHECK(ids[0] != ids[2]);
}

TEST_CASE("a hello that differs fails both sides, and is named", "[channel]") {
  Hello other = hello_of(1);
  std::string words;
  SECTION("protocol") {
    other.protocol = "vole-extend";
    words = "the peer runs vole-extend, and this side runs cot-extend";
  }
  SECTION("version") {
    other.version = 1;
    words = "version 1 of cot-extend, and this side version 2";
  }
  SECTION("role") {
    other.role.party = 0;
    words = "both sides have `role` sender; give one `role` receiver";
  }
  SECTION("value") {
    other.parameters[0].value = "999";
    words = "the peer has `count` 999, and this side has `count` 1000";
  }
  SECTION("one parameter fewer") {
    other.parameters.clear();
    words = "the peer has no `count`, and this side has `count` 1000";
  }
  SECTION("one parameter more") {
    other.parameters.push_back({"`level`", "256"});
    words = "the peer has `level` 256, and this side has no `level`";
  }
  SECTION("text that a terminal would act on") {
    other.parameters[0].value = "\x1b[2J\n\xff" + std::string(200, 'a');
    words = R"(`count` \x1b[2J\x0a\xff)" + std::string(58, 'a') + "..., and";
  }
  const auto outcomes = testing::run_parties(greet(hello_of(0)), greet(other));
  CHECK_THAT(outcomes[0].message, says(words));
  CHECK(outcomes[0].fault == Fault::peer);
  CHECK(outcomes[1].fault == Fault::peer);
}

TEST_CASE("any change to a hello past its nonce is refused", "[channel]") {
  for (size_t place = 32; place < kHelloBytes; ++place) {
    const auto spoil = [&](Session& session) {
      testing::Spoiler spoiler(session, Message::hello, 0,
                               [&](MutableBytes body) { body[place] ^= 0xff; });
      greet(hello_of(1))(spoiler.session());
    };
    CAPTURE(place);
    REQUIRE(testing::run_parties(greet(hello_of(0)), spoil)[0].fault == Fault::peer);
  }
}

TEST_CASE("a confirmation needs both sides", "[channel]") {
  const auto confirm = [](Session& session) { confirm_written(session.channel()); };
  CHECK(testing::run_parties(confirm, confirm)[0].ok());
  CHECK(testing::run_parties(confirm, [](Session&) {})[0].fault == Fault::peer);
}

}  // namespace
}  // namespace halftree::channel
