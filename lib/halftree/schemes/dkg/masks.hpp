// Random bits that the parties share by XOR, with the OTs that let them multiply by each. This is
// the part of "Half-Tree", Figure 11, that comes before the inputs.
//
// A party's share of a mask is its choice in a correlated OT from the other, so OTs are extended in
// both directions. One batch of base OTs starts the first, which starts the second.
#pragma once

#include <memory>
#include <optional>

#include "halftree/blocks/ot/extension.hpp"
#include "halftree/core/base/setting.hpp"

namespace halftree::dkg {

/// A view of some masks, which keeps them alive.
struct Masks {
  std::shared_ptr<const void> owner;
  Bytes bits;                                     ///< This party's shares, a byte for each.
  std::span<const Block> chosen;                  ///< The pads that those chose from the peer.
  std::array<std::span<const Block>, 2> offered;  ///< The pads of which the peer chose one.
};

/// Hands out each mask once. Both parties make the same calls.
class Supply {
 public:
  /// Runs the base OTs. `session` must outlive this.
  Supply(channel::Session& session, unsigned party, ot::BaseOt base_ot);

  /// Sees that `count` masks are at hand, so that taking them costs no message.
  void stock(size_t count);
  Masks take(size_t count);

 private:
  struct Store;

  void extend(size_t count);
  SecretVector<Block> extend_first(size_t count);

  channel::Session& session_;
  unsigned party_;
  std::optional<ot::ExtensionSender> sender_;
  std::optional<ot::ExtensionReceiver> receiver_;
  std::shared_ptr<Store> store_;
  size_t taken_ = 0;
};

/// A public value that neither party chose, and that is newer than every OT so far.
Block toss(channel::Session& session, std::string_view purpose);

}  // namespace halftree::dkg
