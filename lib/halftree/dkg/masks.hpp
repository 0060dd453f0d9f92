// Random bits that the parties share by XOR, with the OTs that let them multiply by each. This is
// the part of "Half-Tree", Figure 11, that comes before the inputs.
//
// A party's share of a mask is its choice in a correlated OT from the other, so OTs are extended in
// both directions. One batch of base OTs starts the first, which starts the second.
#pragma once

#include <memory>
#include <optional>

#include "halftree/dkg/setting.hpp"
#include "halftree/ot/extension.hpp"

namespace halftree::dkg {

/// A view of some masks, which keeps them alive.
struct Masks {
  std::shared_ptr<const void> owner;
  Bytes bits;                                     ///< This party's shares, a byte for each.
  std::span<const Block> chosen;                  ///< The pads that those chose from the peer.
  std::array<std::span<const Block>, 2> offered;  ///< The pads of which the peer chose one.
  std::span<const Block> offsets;                 ///< From an OffsetSupply: shares of mask * Delta.
};

/// Hands out each mask once. Both parties make the same calls.
template <AnyNode Node>
class BasicSupply {
 public:
  /// Runs the base OTs. `session` must outlive this.
  BasicSupply(channel::Session& session, const Setting& setting);

  /// Sees that `count` masks are at hand, so that taking them costs no message.
  void stock(size_t count);
  Masks take(size_t count);

  /// This party's share of Delta, whose lsb is 1. It is known once there is a stock.
  Block delta() const
    requires WideNode<Node>;

 private:
  struct Store;

  void extend(size_t count);
  SecretVector<Node> extend_first(size_t count);

  channel::Session& session_;
  unsigned party_;
  std::optional<ot::BasicExtensionSender<Node>> sender_;
  std::optional<ot::BasicExtensionReceiver<Node>> receiver_;
  std::shared_ptr<Store> store_;
  size_t taken_ = 0;
};

using Supply = BasicSupply<Block>;

/// A key's root gives away its party's share of Delta to whoever sees the transcript too. So the
/// pads must come from a second instance of COT, with another Delta (Appendix E.2). An extension
/// with 256 columns is two instances that have the same choices: its low half gives the offsets,
/// and its high half the pads. The level is still 128.
using OffsetSupply = BasicSupply<Block256>;

/// A public value that neither party chose, and that is newer than every OT so far.
Block toss(channel::Session& session, std::string_view purpose);

}  // namespace halftree::dkg
