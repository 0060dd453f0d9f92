#include "halftree/schemes/silent/chosen_ot.hpp"

#include <set>

#include "testing/catch.hpp"
#include "testing/extended.hpp"
#include "testing/plain_field.hpp"

namespace halftree::silent {
namespace {

using namespace testing;
using channel::Message;
using channel::Session;

struct Call {
  Call(size_t transfers, size_t bytes)
      : count(transfers),
        length(bytes),
        messages{Buffer(count * length), Buffer(count * length)},
        choices(ceil_div(count, 8)),
        chosen(count * length, 0xff) {
    SeededRandom random;
    for (Buffer& side : messages) random.fill(side);
    random.fill(choices);
  }

  void play(Session& session, Stream& cots) {
    cots.request().role == Role::sender
        ? send_chosen(session, cots, count, length, messages[0], messages[1])
        : receive_chosen(session, cots, count, length, choices, chosen);
  }

  bool is_right() const {
    Buffer due;
    for (size_t i = 0; i < count; ++i)
      append(due, slice(messages[bit_at(choices, i)], i * length, length));
    return chosen == due;
  }

  size_t count;
  size_t length;
  std::array<Buffer, 2> messages;
  Buffer choices;
  Buffer chosen;
};

// Correlations are pulled between the calls, and must still be valid.
void check_calls(Type type, Security security, std::vector<Call> calls) {
  std::array<Collected, 2> between;
  const auto outcomes = run_both([&](Session& session, unsigned party) {
    Stream cots(session, {type, static_cast<Role>(party), kOpenEnded, security});
    between[party].delta = copy_of(cots.delta());
    for (Call& call : calls) {
      call.play(session, cots);
      cots.next(3, [&](Bytes some) { append(between[party].shares, some); });
    }
  });
  CHECK(outcomes[0].message + outcomes[1].message == "");
  CHECK(are_correlated(type, 3 * calls.size(), between[kSender], between[kReceiver]));
  for (const Call& call : calls) {
    CAPTURE(level_of(type), call.count, call.length);
    CHECK(call.is_right());
  }
}

TEST_CASE("A receiver gets the messages that it chose, of any length", "[silent]") {
  std::vector<Call> calls = {{0, 5}, {1, 1}, {4097, 3}, {70, 1000}, {3, 65'536}, {3, 140'001}};
  for (const size_t length : {0, 8, 15, 16, 17, 24, 25, 32, 33}) calls.emplace_back(77, length);
  check_calls(GENERATE(Type::cot, Type::cot192, Type::cot256), GENERATE(from_range(kModes)), calls);
}

TEST_CASE("Transfers cross batches and epochs", "[silent][large]") {
  check_calls(Type::cot, GENERATE(from_range(kModes)), {{600'001, 17}});
}

TEST_CASE("The masks are the hashes of the COTs, and none is used twice", "[silent]") {
  constexpr size_t kCount = 9;
  const size_t length = GENERATE(16, 48, 65'536 + 32);
  const Extended cots({Type::cot, 2 * kCount});
  const Block delta = blocks_of(cots.outputs[kSender].delta).at(0);
  const Blocks keys = blocks_of(cots.outputs[kSender].shares);
  const Blocks macs = blocks_of(cots.outputs[kReceiver].shares);

  Call call(kCount, length);
  call.messages.fill(Buffer(kCount * length));
  Buffer replies;
  Block key;
  run_both([&](Session& session, unsigned party) {
    Editor editor(session,
                  on_each(Message::transfer_replies, [&](Bytes body) { append(replies, body); }));
    Stream stream(editor.session(), cots.run.request(party));
    for (size_t i = 0; i < 2; ++i) call.play(editor.session(), stream);
  });
  run_both([&](Session& session, unsigned party) {
    const Stream stream(session, cots.run.request(party));
    if (party == kSender) key = crypto::block_of(session.next_id("chosen OT"));
  });

  std::set<Buffer> masks;
  for (size_t at = 0; at < replies.size(); at += 16) masks.insert(slice(replies, at, 16));
  CHECK(masks.size() == 4 * kCount * length / 16);
  for (size_t i = 0; length == 16 && i < 2 * kCount; ++i) {
    const bool adds_delta = (i % 2 ^ bit_at(call.choices, i / 2) ^ macs[i / 2].lsb()) == 1;
    CHECK(blocks_of(replies)[i] ==
          plain::tweakable_hash(key, adds_delta ? keys[i / 2] ^ delta : keys[i / 2], i / 2));
  }
}

TEST_CASE("Parties that disagree on a transfer both fail, for good", "[silent]") {
  const auto [count, length, pulled, words] = GENERATE(table<size_t, size_t, size_t, std::string>({
      {9, 4, 0, "give both the same"},
      {10, 5, 0, "give both the same"},
      {20, 2, 0, "give both the same"},
      {0, 4, 0, "give both the same"},
      {10, 4, 1, "both must pull as many"},
  }));
  std::array calls = {Call(count, length), Call(10, 4)};
  std::array<Outcome, 2> first;
  const auto later = run_both([&](Session& session, unsigned party) {
    Stream cots(session, {Type::cot, static_cast<Role>(party), 100});
    cots.next<Block>(party * pulled);
    first[party] = outcome_of([&] { calls[party].play(session, cots); });
    cots.next<Block>(1);
  });
  for (const Outcome& outcome : {first[0], first[1], later[0], later[1]}) {
    CHECK(outcome.fault == Fault::peer);
    CHECK_THAT(outcome.message, says(words));
  }
  CHECK(calls[kReceiver].chosen == Buffer(40));
}

TEST_CASE("A wrong stream or buffer is refused before anything is sent", "[silent]") {
  Call call(10, 4);
  std::vector<Outcome> refusals;
  const auto outcomes = run_both([&](Session& session, unsigned party) {
    Stream cots(session, {Type::cot, static_cast<Role>(party), 10});
    Stream voles(session, {Type::p61, static_cast<Role>(party), 10});
    if (party == kReceiver) {
      refusals = {
          outcome_of([&] { call.play(session, voles); }),
          outcome_of([&] { send_chosen(session, cots, 10, 4, call.chosen, call.chosen); }),
          outcome_of([&] { receive_chosen(session, cots, 10, 5, call.choices, call.chosen); }),
          outcome_of([&] { receive_chosen(session, cots, 10, 4, {}, call.chosen); }),
          outcome_of([&] { Call(11, 4).play(session, cots); })};
    }
    call.play(session, cots);
  });
  CHECK(outcomes[0].message + outcomes[1].message == "");
  CHECK(call.is_right());
  for (const Outcome& outcome : refusals) CHECK(outcome.fault == Fault::input);
}

}  // namespace
}  // namespace halftree::silent
