// One round of computing on shares: each party sends one message, and then reads the other's.
//
// A round opens shares, and multiplies shared rows by shared bits. That product is the OLE of
// "Half-Tree", Figure 12, where one factor is a bit, and so takes just one OT in each direction. It
// is also step 4 of Figure 10, and step 3 of Figure 13.
//
// Semi-honest. Only the sizes leak, and all is constant time.
#pragma once

#include <functional>
#include <vector>

#include "halftree/schemes/dkg/masks.hpp"
#include "halftree/schemes/dkg/rows.hpp"

namespace halftree::dkg {

/// Shared bits, as masks and what they differ from those by. `flips` is opened before the first
/// product, if only earlier in its round.
struct Selector {
  Selector(Masks fresh, const Rows& bits)
      : masks(std::move(fresh)), flips(bits + Rows::of(bits.group(), masks.bits)) {}

  Masks masks;
  Rows flips;
};

/// Both parties make the same calls. Arguments must stay in place until `finish`, which is when
/// they change.
class Round {
 public:
  explicit Round(channel::Session& session) : session_(session) {}

  /// Replaces shares by what they add up to, with zeros for padding.
  void open(Rows& shares);

  /// Multiplies each row by its bit. A row's pad has at most 4096 bits.
  void multiply(const Selector& bits, Rows& shares);

  void finish();

 private:
  /// Adds `rows` to the message, and has `finish` give the peer's to `action`.
  void trade(const Rows& rows, std::function<void(const Rows&)> action);

  channel::Session& session_;
  SecretBytes message_;
  size_t bits_ = 0;
  std::vector<std::function<void()>> actions_;
};

/// These take a round each.
///@{
Rows opened(channel::Session& session, Rows shares);
Rows product(channel::Session& session, Supply& supply, const Rows& bits, Rows rows);
///@}

/// One step towards a vector that is zero but for one place. Given `vectors`, and their `products`
/// with the place's next higher bit, it returns those of twice the length.
inline Rows doubled(const Rows& vectors, const Rows& products) {
  return (vectors - products).beside(products);
}

/// Shares of whether party 1's count is the greater, from counts that differ by 1. Each is a byte,
/// of which two bits matter.
Rows signs_of(const Rows& counts, unsigned party);

}  // namespace halftree::dkg
