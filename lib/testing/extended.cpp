#include "testing/extended.hpp"

#include "halftree/core/base/number.hpp"
#include "halftree/schemes/silent/plan.hpp"
#include "testing/files.hpp"
#include "testing/plain_field.hpp"

namespace halftree::testing {
namespace {

template <class Side>
bool is_correlated(uint64_t count, const Collected& sender, const Collected& receiver) {
  using Key = typename Side::Key;
  using Received = typename Side::Received;
  if (sender.delta.size() != sizeof(Key) || sender.shares.size() != count * sizeof(Key) ||
      !receiver.delta.empty() || receiver.shares.size() != count * sizeof(Received)) {
    return false;
  }
  const auto delta = load<Key>(sender.delta.data());
  bool holds = delta != Key{};
  for (size_t i = 0; i < count; ++i) {
    const auto key = load<Key>(&sender.shares[i * sizeof(Key)]);
    const auto got = load<Received>(&receiver.shares[i * sizeof(Received)]);
    if constexpr (Side::kIsCot) {
      holds &= key.lsb() == 0 && got == (got.lsb() == 1 ? key ^ delta : key);
    } else {
      holds &= key.is_canonical() && got.value.is_canonical() &&
               got.mac == plain::multiply_add(got.value, delta, key);
    }
  }
  return holds;
}

}  // namespace

uint64_t first_lpn_count(silent::Type type) {
  uint64_t count = 1;
  while (silent::plan_for(type, count).epochs.empty()) ++count;
  return count;
}

void Collected::drain(silent::Stream stream) {
  append(delta, stream.delta());
  stream.next(stream.left(), [&](Bytes some) { append(shares, some); });
}

std::string Collected::digest() const {
  return to_hex(crypto::Sha256("outputs").append(delta).append(shares).finish());
}

silent::Request Run::request(size_t party) const {
  return {.type = type,
          .role = static_cast<silent::Role>(party),
          .count = count,
          .security = security,
          .threads = threads,
          .shielded = shielded};
}

silent::Description Run::description(size_t party, bool is_random_ot) const {
  return {type, static_cast<silent::Role>(party), security, is_random_ot, count, Block{seed, 7}};
}

std::string Run::name() const {
  return concat(count, " of ",
                is_cot(type) ? concat("cot at ", level_of(type)) : std::string(field_name(type)),
                security == silent::Security::malicious ? ", malicious" : ", semi-honest",
                shielded == silent::Role::receiver ? ", receiver shielded" : "");
}

Buffer Run::compress(channel::Session& session, size_t party) const {
  file::MemorySink sink;
  file::FramedWriter writer(sink, description(party).seed_header());
  extend_to_seed(session, request(party), writer);
  writer.finish();
  return copy_of(sink.bytes);
}

void Run::expand(const Buffer& seed_file, size_t party, Collected* outputs) const {
  MemoryReader memory(seed_file);
  file::FramedReader reader(memory.container);
  if (outputs == nullptr) return check_seed(reader, request(party));
  outputs->drain({reader, request(party)});
}

Extended::Extended(Run what) : run(std::move(what)) {
  const auto play = [&](channel::Session& session, size_t party) {
    Editor editor(session, run.edits[party]);
    if (run.compresses[party]) {
      seeds[party] = run.compress(editor.session(), party);
    } else {
      outputs[party].drain({editor.session(), run.request(party)});
    }
  };
  outcomes = run_parties(
      [&](channel::Session& session) {
        Transcript tap(session);
        play(tap.session(), kSender);
        transcript = tap.finish();
      },
      [&](channel::Session& session) { play(session, kReceiver); }, run.seed);
}

bool are_correlated(silent::Type type, uint64_t count, const Collected& sender,
                    const Collected& receiver) {
  return visit_side(type, silent::Role::sender,
                    [&]<class Side>(Side) { return is_correlated<Side>(count, sender, receiver); });
}

}  // namespace halftree::testing
