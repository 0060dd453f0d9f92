#include "testing/parties.hpp"

#include <thread>
#include <vector>

#include "halftree/core/base/number.hpp"
#include "halftree/io/channel/memory.hpp"

namespace halftree::testing {

Outcome outcome_of(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const Error& error) {
    return {std::current_exception(), error.fault(), error.what()};
  } catch (const std::exception& error) {
    return {std::current_exception(), std::nullopt, error.what()};
  } catch (...) {
    return {std::current_exception()};
  }
}

std::array<Outcome, 2> run_parties(const Party& first, const Party& second, uint64_t seed) {
  const crypto::Digest id = crypto::Sha256("test session").write(seed).finish();
  std::array<Outcome, 2> outcomes;
  const auto play = [&](unsigned number, const Party& party,
                        std::unique_ptr<channel::Channel> end) {
    crypto::Prg random(Block{seed, number});
    channel::Session session(*end, random, id);
    outcomes[number] = outcome_of([&] { party(session); });
    outcomes[number].traffic = end->traffic();
  };
  auto ends = channel::memory_pair();
  std::thread other([&] { play(1, second, std::move(ends.second)); });
  play(0, first, std::move(ends.first));
  other.join();
  return outcomes;
}

void Spoiler::send(channel::Message kind, Bytes body) {
  if (kind != kind_ || seen_++ != skip_) return Tap::send(kind, body);
  std::vector<uint8_t> copy(body.begin(), body.end());
  spoil_(copy);
  Tap::send(kind, copy);
}

void Transcript::send(channel::Message kind, Bytes body) {
  Tap::send(kind, body);
  sent_.write(kind).write(uint64_t{body.size()}).append(body);
}

void Transcript::receive(channel::Message kind, MutableBytes body) {
  Tap::receive(kind, body);
  received_.write(kind).write(uint64_t{body.size()}).append(body);
}

std::string Transcript::finish() {
  return to_hex(
      crypto::Sha256("transcript").write(sent_.finish()).write(received_.finish()).finish());
}

}  // namespace halftree::testing
