// Two parties in one process, and channels that watch or spoil what one of them sends.
#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>

#include "halftree/io/channel/session.hpp"

namespace halftree::testing {

using Party = std::function<void(channel::Session&)>;

/// How a party ended.
struct Outcome {
  std::exception_ptr error;    ///< Null if it returned.
  std::optional<Fault> fault;  ///< If what it threw is an Error.
  std::string message;
  channel::Traffic traffic;

  bool ok() const { return !error; }
};

/// Runs `action`, and catches whatever it throws.
Outcome outcome_of(const std::function<void()>& action);

/// Runs each party on its own thread over a memory pair, with no hello. The session's id and all
/// randomness follow from `seed`. A party's end closes when it is done, so a failure hangs nobody.
/// Catch's assertions are not for threads: make them afterwards.
std::array<Outcome, 2> run_parties(const Party& first, const Party& second, uint64_t seed = 0);

/// The same, where both run one function, which is told its party.
inline std::array<Outcome, 2> run_both(
    const std::function<void(channel::Session&, unsigned)>& party, uint64_t seed = 0) {
  return run_parties([&](channel::Session& session) { party(session, 0); },
                     [&](channel::Session& session) { party(session, 1); }, seed);
}

/// Passes everything on to a session's channel. Run the protocol in this one's `session()`, before
/// any use of the original's `next_id`.
class Tap : public channel::Channel {
 public:
  explicit Tap(channel::Session& inner)
      : inner_(inner.channel()), session_(*this, inner.random(), inner.id()) {}

  channel::Session& session() { return session_; }

  void send(channel::Message kind, Bytes body) override { inner_.send(kind, body); }
  void receive(channel::Message kind, MutableBytes body) override { inner_.receive(kind, body); }
  channel::Traffic traffic() const override { return inner_.traffic(); }

 private:
  channel::Channel& inner_;
  channel::Session session_;
};

/// Lets `spoil` change the message of `kind` that is sent after `skip` others of that kind.
class Spoiler final : public Tap {
 public:
  using Spoil = std::function<void(MutableBytes body)>;

  Spoiler(channel::Session& inner, channel::Message kind, size_t skip, Spoil spoil)
      : Tap(inner), kind_(kind), skip_(skip), spoil_(std::move(spoil)) {}

  void send(channel::Message kind, Bytes body) override;

  /// Whether that message came up.
  bool spoiled() const { return seen_ > skip_; }

 private:
  channel::Message kind_;
  size_t skip_;
  Spoil spoil_;
  size_t seen_ = 0;
};

/// Hashes the kind, size and body of every message, each direction apart.
class Transcript final : public Tap {
 public:
  using Tap::Tap;

  void send(channel::Message kind, Bytes body) override;
  void receive(channel::Message kind, MutableBytes body) override;

  /// The digest, in hex, of all since the last call.
  std::string finish();

 private:
  crypto::Sha256 sent_{"sent"};
  crypto::Sha256 received_{"received"};
};

}  // namespace halftree::testing
