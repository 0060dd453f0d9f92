#include "halftree/schemes/silent/triples.hpp"

#include "halftree/blocks/ot/random_ot.hpp"
#include "halftree/core/base/bits.hpp"

namespace halftree::silent {
namespace {

// COTs are pulled in whole groups. Each 128 of them give 64 triples.
constexpr size_t kGroup = 256;

uint64_t cots_for(uint64_t triples) { return ceil_div(2 * triples, kGroup) * kGroup; }

// As the kernel, for a seed of format version 1. It adds to the job's words.
void bit_products_v1(const kernel::Tweaks& tweaks, const kernel::BitProducts& job) {
  Secret<std::array<ot::OfferedOt, kGroup>> pads;
  for (size_t i = 0; i < 64 * job.words; ++i) {
    if (i % kGroup == 0) {
      ot::hash_keys(crypto::TweakableHashV1(tweaks.key), tweaks.first + i,
                    job.delta != nullptr ? *job.delta : Block{}, {job.cots + i, kGroup}, *pads);
    }
    const auto& [pad0, pad1] = (*pads)[i % kGroup];
    job.products[i / 64] |= pad0.lsb() << i % 64;
    job.factors[i / 64] |= (job.delta != nullptr ? pad0 ^ pad1 : job.cots[i]).lsb() << i % 64;
  }
}

}  // namespace

Request triple_request(unsigned party, uint64_t count, ot::BaseOt base_ot, unsigned threads) {
  expects(count <= kMaxTriples, "a run makes up to 2^39 triples");
  return {.type = Type::cot,
          .role = static_cast<Role>(party),
          .count = count == kOpenEnded ? kOpenEnded : cots_for(count),
          .security = Security::semi_honest,
          .base_ot = base_ot,
          .threads = threads,
          .secret_bits = 16};
}

// Braces evaluate in order, so the key comes first.
TripleStream::TripleStream(channel::Session& session, const Request& request)
    : TripleStream{crypto::block_of(session.next_id("triples")), Stream(session, request)} {}

TripleStream::TripleStream(const Block& hash_key, Stream cots, uint16_t seed_version)
    : hash_key_(hash_key), cots_(std::move(cots)), seed_version_(seed_version) {
  expects(cots_.request().type == Type::cot, "triples come from COTs at level 128");
}

void TripleStream::next(uint64_t count, MutableBytes a, MutableBytes b, MutableBytes c) {
  require_left(count);
  const std::array parts = {a, b, c};
  for (const MutableBytes part : parts) require_size(part, ceil_div(count, 8), 1);
  cots_.attempt({a, b, c}, [&] {
    size_t done = 0;
    next(count, [&](const Triples& triples) {
      for (size_t i = 0; i < parts.size(); ++i)
        copy_bits(parts[i].data(), done, triples.parts[i].data(), 0, triples.count);
      done += triples.count;
    });
    for (const MutableBytes part : parts) clear_padding(part.data(), count);
  });
}

void TripleStream::next(uint64_t count, const TripleSink& sink) {
  require_left(count);
  cots_.attempt({}, [&] {
    count -= give(count, sink);
    uint64_t first = cots_.position();
    cots_.next_in_batches(cots_for(count), 2 * kBatch, [&](Bytes cots) {
      convert(first, words_of<Block>(cots));
      first += cots.size() / sizeof(Block);
      count -= give(count, sink);
    });
  });
}

void TripleStream::require_left(uint64_t count) const {
  const uint64_t left = held_ + cots_.left() / 2;
  if (count > left)
    throw BadInput("the session has ", left, " triples left, and not ", count, "; open another");
}

void TripleStream::convert(uint64_t first, std::span<const Block> cots) {
  const bool is_sender = cots_.request().role == Role::sender;
  const Secret<Block> delta = cots_.delta_as<Block>();
  Secret<std::array<uint64_t, 2 * kBatch / 64>> factors;
  Secret<std::array<uint64_t, 2 * kBatch / 64>> products;
  const auto hash = seed_version_ == 1 ? bit_products_v1 : kernel::active().bit_products;
  hash({hash_key_, first}, {.cots = cots.data(),
                            .words = cots.size() / 64,
                            .delta = is_sender ? &*delta : nullptr,
                            .factors = factors->data(),
                            .products = products->data()});
  held_ = cots.size() / 2;
  auto& [a, b, c] = *parts_;
  for (size_t i = 0; i < held_ / 64; ++i) {
    a[i] = (*factors)[2 * i + (is_sender ? 0 : 1)];
    b[i] = (*factors)[2 * i + (is_sender ? 1 : 0)];
    c[i] = (a[i] & b[i]) ^ (*products)[2 * i] ^ (*products)[2 * i + 1];
  }
}

size_t TripleStream::give(uint64_t most, const TripleSink& sink) {
  Triples triples{.count = std::min<uint64_t>(most, held_)};
  if (triples.count == 0) return 0;
  for (size_t i = 0; i < 3; ++i)
    triples.parts[i] = bytes_in((*parts_)[i]).first(ceil_div(triples.count, 8));
  sink(triples);

  held_ -= triples.count;
  if (held_ == 0) return triples.count;
  Secret<Parts> rest;
  for (size_t i = 0; i < 3; ++i) {
    copy_bits(mutable_bytes_of(std::span((*rest)[i])).data(), 0, triples.parts[i].data(),
              triples.count, held_);
  }
  parts_ = std::move(rest);
  return triples.count;
}

}  // namespace halftree::silent
