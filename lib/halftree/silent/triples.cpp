#include "halftree/silent/triples.hpp"

#include "halftree/ot/random_ot.hpp"

namespace halftree::silent {
namespace {

// COTs are hashed in groups. Each 128 of them give 64 triples.
constexpr size_t kGroup = 256;
constexpr size_t kGroupWords = kGroup / 64;

// As the kernel, for one group of a seed of format version 1. It adds to the job's words.
void bit_products_v1(const kernel::Tweaks& tweaks, const kernel::BitProducts& job) {
  Secret<std::array<ot::OfferedOt, kGroup>> pads;
  ot::hash_keys(crypto::TweakableHashV1(tweaks.key), tweaks.first,
                job.delta != nullptr ? *job.delta : Block{}, {job.cots, kGroup}, *pads);
  for (size_t i = 0; i < kGroup; ++i) {
    const auto& [pad0, pad1] = (*pads)[i];
    job.products[i / 64] |= pad0.lsb() << i % 64;
    job.factors[i / 64] |= (job.delta != nullptr ? pad0 ^ pad1 : job.cots[i]).lsb() << i % 64;
  }
}

}  // namespace

Request triple_request(unsigned party, uint64_t count, ot::BaseOt base_ot, unsigned threads) {
  expects(count >= 1 && count <= kMaxTriples, "a run makes 1 to 2^39 triples");
  return {.type = Type::cot,
          .role = static_cast<Role>(party),
          .count = ceil_div(2 * count, kGroup) * kGroup,
          .security = Security::semi_honest,
          .base_ot = base_ot,
          .threads = threads,
          .secret_bits = 16};
}

void TripleOutlet::put_shares(Bytes shares) {
  for (std::span<const Block> cots = words_of<Block>(shares); !cots.empty();) {
    const size_t taken = std::min(kGroup - held_.size(), cots.size());
    taken == kGroup ? convert(cots.data()) : held_.append(cots.first(taken));
    if (held_.size() == kGroup) {
      convert(held_.data());
      held_.clear();
    }
    cots = cots.subspan(taken);
  }

  Triples triples{.count = std::min<uint64_t>(64 * parts_[0].size(), left_)};
  for (size_t i = 0; i < parts_.size(); ++i)
    triples.parts[i] = bytes_of(std::span(parts_[i])).first(ceil_div(triples.count, 8));
  left_ -= triples.count;
  if (triples.count > 0) sink_(triples);
  for (SecretVector<uint64_t>& part : parts_) part.clear();
}

void TripleOutlet::convert(const Block* cots) {
  const bool is_sender = role_ == Role::sender;
  Secret<std::array<uint64_t, kGroupWords>> factors;
  Secret<std::array<uint64_t, kGroupWords>> products;
  const auto hash = seed_version_ == 1 ? bit_products_v1 : kernel::active().bit_products;
  hash({hash_key_, converted_}, {.cots = cots,
                                 .words = kGroupWords,
                                 .delta = is_sender ? &*delta_ : nullptr,
                                 .factors = factors->data(),
                                 .products = products->data()});
  converted_ += kGroup;
  for (size_t i = 0; i < kGroupWords; i += 2) {
    const uint64_t a = (*factors)[is_sender ? i : i + 1];
    const uint64_t b = (*factors)[is_sender ? i + 1 : i];
    parts_[0].push_back(a);
    parts_[1].push_back(b);
    parts_[2].push_back((a & b) ^ (*products)[i] ^ (*products)[i + 1]);
  }
}

}  // namespace halftree::silent
