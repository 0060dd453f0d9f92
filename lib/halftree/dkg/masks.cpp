#include "halftree/dkg/masks.hpp"

#include "halftree/base/constant_time.hpp"

namespace halftree::dkg {
namespace {

// Each extension takes a few round trips, so a small one makes some for later. One of the largest
// holds 100 MiB.
constexpr size_t kLeastRefill = size_t{1} << 14;
constexpr size_t kMostAtOnce = size_t{1} << 20;

// The instance of COT that gives the pads.
template <class Node>
Block pad_part(const Node& node) {
  return load<Block>(bytes_in(node).last(sizeof(Block)).data());
}

// The instance that gives the offsets. The lsb of both parties' Deltas is 1, so party 1 clears that
// of its own, and party 0 that of the MACs under it.
Block offset_part(const Block256& node, bool keeps_lsb) {
  return {keeps_lsb ? node.words[0] : node.words[0] & ~uint64_t{1}, node.words[1]};
}

}  // namespace

template <AnyNode Node>
struct BasicSupply<Node>::Store {
  SecretBytes bits;
  SecretVector<Block> chosen;
  std::array<SecretVector<Block>, 2> offered;
  SecretVector<Block> offsets;
};

template <AnyNode Node>
BasicSupply<Node>::BasicSupply(channel::Session& session, const Setting& setting)
    : session_(session), party_(setting.party) {
  if (party_ == 0) {
    auto ots = ot::choose_base_ots<Node>(session, setting.base_ot, kLevelOf<Node>, 128);
    sender_.emplace(session, ots);
  } else {
    auto ots = ot::offer_base_ots<Node>(session, setting.base_ot, kLevelOf<Node>, 128);
    receiver_.emplace(session, ots);
  }
}

template <AnyNode Node>
Block BasicSupply<Node>::delta() const
  requires WideNode<Node>
{
  return offset_part(sender_.value().delta(), party_ == 0);
}

template <AnyNode Node>
void BasicSupply<Node>::stock(size_t count) {
  if (store_ && store_->bits.size() - taken_ >= count) return;
  store_ = std::make_shared<Store>();
  taken_ = 0;
  for (auto* const pads : {&store_->chosen, &store_->offered[0], &store_->offered[1]})
    pads->reserve(count);
  do {
    extend(std::min(kMostAtOnce, count - store_->bits.size()));
  } while (store_->bits.size() < count);
}

template <AnyNode Node>
Masks BasicSupply<Node>::take(size_t count) {
  if (!store_ || store_->bits.size() - taken_ < count) stock(std::max(count, kLeastRefill));
  const auto next = [&](const auto& all) { return std::span(all).subspan(taken_, count); };
  Masks masks{store_,
              next(store_->bits),
              next(store_->chosen),
              {next(store_->offered[0]), next(store_->offered[1])}};
  if constexpr (WideNode<Node>) masks.offsets = next(store_->offsets);
  taken_ += count;
  return masks;
}

// The direction in which party 0 has Delta. Its first call also starts the other.
template <AnyNode Node>
SecretVector<Node> BasicSupply<Node>::extend_first(size_t count) {
  const size_t spare = sender_ && receiver_ ? 0 : kLevelOf<Node>;
  SecretVector<Node> shares =
      party_ == 0 ? sender_.value().extend(count + spare) : receiver_.value().extend(count + spare);
  const std::span<const Node> spent = std::span(shares).last(spare);
  if (!receiver_) {
    auto ots = ot::offer_from_cots(session_, sender_.value().delta(), spent);
    receiver_.emplace(session_, ots);
  } else if (!sender_) {
    auto ots = ot::choose_from_cots<Node>(session_, spent);
    sender_.emplace(session_, ots);
  }
  shares.resize(count);
  return shares;
}

template <AnyNode Node>
void BasicSupply<Node>::extend(size_t count) {
  std::array<SecretVector<Node>, 2> shares;  // By who has Delta.
  shares[0] = extend_first(count);
  shares[1] = party_ == 1 ? sender_.value().extend(count) : receiver_.value().extend(count);
  const std::array hashes = {ot::next_ot_hash<Block>(session_), ot::next_ot_hash<Block>(session_)};
  const std::span<const Node> keys = shares[party_];
  const std::span<const Node> macs = shares[1 - party_];

  const MutableBytes bits = store_->bits.extend(count);
  const std::span<Block> chosen = store_->chosen.extend(count);
  const std::array offered = {store_->offered[0].extend(count), store_->offered[1].extend(count)};
  const Secret pad_delta(pad_part(sender_.value().delta()));
  for (size_t i = 0; i < count; ++i) {
    bits[i] = static_cast<uint8_t>(macs[i].lsb());
    chosen[i] = pad_part(macs[i]);
    offered[0][i] = pad_part(keys[i]);
    offered[1][i] = offered[0][i] ^ *pad_delta;
  }
  hashes[1 - party_].apply(0, chosen);
  for (const std::span<Block> pads : offered) hashes[party_].apply(0, pads);

  if constexpr (WideNode<Node>) {
    const Secret own(delta());
    const std::span<Block> offsets = store_->offsets.extend(count);
    for (size_t i = 0; i < count; ++i) {
      offsets[i] = (*own & ct::mask(bits[i])) ^ offset_part(keys[i], false) ^
                   offset_part(macs[i], party_ == 1);
    }
  }
}

template class BasicSupply<Block>;
template class BasicSupply<Block256>;

// Each extension ends with a challenge from its sender, and each party is the sender of one.
Block toss(channel::Session& session, std::string_view purpose) {
  return crypto::block_of(crypto::Sha256("halftree coins")
                              .write(session.next_id(purpose))
                              .write(session.challenges())
                              .finish());
}

}  // namespace halftree::dkg
