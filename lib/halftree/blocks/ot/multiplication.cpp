#include "halftree/blocks/ot/multiplication.hpp"

#include "halftree/core/crypto/field_stream.hpp"
#include "halftree/io/channel/elements.hpp"

namespace halftree::ot {
namespace {

using arith::BlsFr;
using channel::Message;

// Stretches the COTs of one product to field elements, with a tweak for each block.
class Pads {
 public:
  explicit Pads(channel::Session& session)
      : hash_(crypto::block_of(session.next_id("product pads"))) {}

  void fill(size_t product, std::span<const Block> cots, Block offset, std::span<BlsFr> pads) {
    for (size_t j = 0; j < kOtsPerProduct; ++j) {
      std::fill_n(&blocks_[j * kBlocks], kBlocks, cots[product * kOtsPerProduct + j] ^ offset);
    }
    hash_.apply(product * blocks_.size(), blocks_);
    for (size_t j = 0; j < kOtsPerProduct; ++j) {
      pads[j] = BlsFr::from_pad(bytes_in(blocks_[j * kBlocks]).data());
    }
  }

 private:
  static constexpr size_t kBlocks = crypto::kPadBlocks<BlsFr>;

  crypto::TweakableHash hash_;
  SecretVector<Block> blocks_{kOtsPerProduct * kBlocks};
};

std::vector<BlsFr> gadget_of(channel::Session& session, const Block& challenge) {
  return crypto::FieldStream<BlsFr>(session.bind("product gadget", challenge))
      .first(kOtsPerProduct);
}

}  // namespace

// With the pads p0 and p1 it sends p0 - p1 + a, and the receiver ends with p0 + w * a.
Products send_products(channel::Session& session, const Cots<Block>& cots,
                       std::span<const BlsFr> factors) {
  const std::span<const Block> keys = cots.shares;
  expects(keys.size() == factors.size() * kOtsPerProduct, "each product has OTs of its own");
  Pads pads(session);
  SecretVector<BlsFr> kept(keys.size());
  const auto kept_for = [&](size_t i) {
    return std::span(kept).subspan(i * kOtsPerProduct, kOtsPerProduct);
  };
  SecretVector<BlsFr> corrections(kOtsPerProduct);
  for (size_t i = 0; i < factors.size(); ++i) {
    const std::span<BlsFr> own = kept_for(i);
    pads.fill(i, keys, {}, own);
    pads.fill(i, keys, *cots.delta, corrections);
    for (size_t j = 0; j < kOtsPerProduct; ++j) {
      corrections[j] = own[j] - corrections[j] + factors[i];
    }
    session.channel().send(Message::product_corrections, bytes_of(std::span(corrections)));
  }

  Products products{.shares = SecretVector<BlsFr>(factors.size()),
                    .challenge = session.channel().receive_value<Block>(Message::product_gadget)};
  const std::vector<BlsFr> gadget = gadget_of(session, products.challenge);
  for (size_t i = 0; i < factors.size(); ++i) {
    products.shares[i] = BlsFr{} - BlsFr::dot(gadget, kept_for(i));
  }
  return products;
}

Products receive_products(channel::Session& session, const Cots<Block>& cots) {
  const std::span<const Block> macs = cots.shares;
  const size_t count = macs.size() / kOtsPerProduct;
  Pads pads(session);
  Products products{SecretVector<BlsFr>(count), SecretVector<BlsFr>(count),
                    session.random().draw<Block>()};
  const std::vector<BlsFr> gadget = gadget_of(session, products.challenge);

  SecretVector<BlsFr> own(kOtsPerProduct);
  std::vector<BlsFr> corrections(kOtsPerProduct);
  for (size_t i = 0; i < count; ++i) {
    pads.fill(i, macs, {}, own);
    receive_elements<BlsFr>(session.channel(), Message::product_corrections, corrections);
    BlsFr::Sum factor;
    for (size_t j = 0; j < kOtsPerProduct; ++j) {
      const uint64_t chosen = ct::mask(macs[i * kOtsPerProduct + j].lsb());
      own[j] += corrections[j] & chosen;
      factor.add(gadget[j] & chosen);
    }
    products.factors[i] = factor.total();
    products.shares[i] = BlsFr::dot(gadget, own);
  }
  session.channel().send_value(Message::product_gadget, products.challenge);
  return products;
}

}  // namespace halftree::ot
