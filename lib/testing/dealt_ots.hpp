// Random OTs from a dealer, and a run of two parties that start from them.
#pragma once

#include <set>

#include "halftree/blocks/ot/random_ot.hpp"
#include "testing/editor.hpp"
#include "testing/random.hpp"

namespace halftree::testing {

struct DealtOts {
  explicit DealtOts(size_t count) {
    SeededRandom random(count);
    SecretVector<ot::OfferedOt> pairs;
    SecretVector<ot::ChosenOt> picks;
    for (size_t i = 0; i < count; ++i) {
      const uint64_t choice = random.below(2);
      pairs.push_back(random.draw<ot::OfferedOt>());
      picks.push_back({pairs[i][choice], choice});
    }
    offered = ot::Stock(std::move(pairs));
    chosen = ot::Stock(std::move(picks));
  }

  /// `edit` changes what the receiver sends.
  void run(const Party& sender, const Party& receiver, const Edit& edit) {
    outcomes = run_parties(
        [&](channel::Session& session) {
          Editor log(session, [&](channel::Message kind, Bytes) { sender_kinds.insert(kind); });
          Transcript tap(log.session());
          sender(tap.session());
          transcript = tap.finish();
        },
        [&](channel::Session& session) { receiver(Editor(session, edit).session()); });
  }

  std::string errors() const { return outcomes[0].message + outcomes[1].message; }

  ot::Stock<ot::OfferedOt> offered;
  ot::Stock<ot::ChosenOt> chosen;
  std::array<Outcome, 2> outcomes;
  std::set<channel::Message> sender_kinds;
  std::string transcript;
};

}  // namespace halftree::testing
