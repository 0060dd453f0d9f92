#include "halftree/schemes/dkg/round.hpp"

#include <utility>

#include "halftree/core/base/bits.hpp"

namespace halftree::dkg {

// Rows travel without their padding, one straight after the other.
void Round::trade(const Rows& rows, std::function<void(const Rows&)> action) {
  const size_t width = rows.length() * rows.group().bits();
  const size_t runs = width % 8 == 0 ? 1 : rows.count();
  const size_t run_bits = width % 8 == 0 ? width * rows.count() : width;
  const size_t start = std::exchange(bits_, bits_ + runs * run_bits);
  message_.resize(ceil_div(bits_, 8));
  for (size_t i = 0; i < runs; ++i) {
    copy_bits(message_.data(), start + i * run_bits, rows.bytes().data(), 8 * i * rows.row_bytes(),
              run_bits);
  }

  actions_.emplace_back([=, this, action = std::move(action), group = rows.group(),
                         length = rows.length(), count = rows.count()] {
    Rows theirs(group, length, count);
    for (size_t i = 0; i < runs; ++i) {
      copy_bits(theirs.bytes().data(), 8 * i * theirs.row_bytes(), message_.data(),
                start + i * run_bits, run_bits);
    }
    if (group.bits() > 1 && !group.contains(theirs.bytes()))
      throw CheckFailed("the peer sent a number that is not below the modulus");
    action(theirs);
  });
}

void Round::open(Rows& shares) {
  trade(shares, [&shares](const Rows& theirs) {
    shares += theirs;
    for (size_t i = 0; i < shares.count(); ++i)
      clear_padding(shares[i].data(), shares.length() * shares.group().bits());
  });
}

// For a mask r ^ r' and this party's share v, the product is r * v + r' * (v - 2 * r * v). The peer
// has chosen pad r', so the difference of the pads carries the second term to it. Each call hashes
// under new salts, so a mask can serve several.
void Round::multiply(const Selector& bits, Rows& shares) {
  const Masks& masks = bits.masks;
  const Block salt = crypto::block_of(session_.next_id("product"));
  auto product = std::make_shared<Rows>(shares.where(masks.bits));
  Rows offer = shares - *product;
  *product -= shares.pads(salt, masks.offered[0]);
  offer -= *product;
  offer -= shares.pads(salt, masks.offered[1]);
  *product += shares.pads(salt, masks.chosen);

  trade(offer, [&bits, &shares, product](const Rows& theirs) {
    *product += theirs.where(bits.masks.bits);
    // Where a bit is the opposite of its mask, its product is v less that.
    shares -= *product;
    shares -= *product;
    shares = shares.where(bits.flips.bytes());
    shares += *product;
  });
}

void Round::finish() {
  session_.channel().send(channel::Message::shares, message_);
  session_.channel().receive(channel::Message::shares, message_);
  for (const auto& action : std::exchange(actions_, {})) action();
  message_.clear();
  bits_ = 0;
}

Rows opened(channel::Session& session, Rows shares) {
  Round round(session);
  round.open(shares);
  round.finish();
  return shares;
}

Rows product(channel::Session& session, Supply& supply, const Rows& bits, Rows rows) {
  Selector selector(supply.take(bits.count()), bits);
  Round round(session);
  round.open(selector.flips);
  round.multiply(selector, rows);
  round.finish();
  return rows;
}

// That is bit 1 of the difference. The low bits differ, so there is a borrow if party 1's is set.
Rows signs_of(const Rows& counts, unsigned party) {
  Rows signs = Rows::bits(1, counts.bytes().size());
  for (size_t i = 0; i < signs.count(); ++i) {
    const uint8_t count = counts.bytes()[i];
    signs.flip(i, 0, (count >> 1 ^ (count & party)) & 1);
  }
  return signs;
}

}  // namespace halftree::dkg
