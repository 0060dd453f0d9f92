#include "halftree/schemes/dkg/multi_keys.hpp"

#include <bit>

#include "halftree/schemes/dkg/big_state.hpp"
#include "halftree/schemes/dkg/keys.hpp"

namespace halftree::dkg {
namespace {

using fss::MultiKey;
using fss::MultiShape;
using fss::Scheme;

// Big-state holds a few rows for each product of a round. It takes so many keys at once as have
// about this many.
constexpr size_t kProductsAtOnce = size_t{1} << 16;

void make_sums(channel::Session& session, const Setting& setting, std::span<const Index> alphas,
               Bytes betas, std::span<MultiKey> keys) {
  const Batch batch =
      generate_keys(session, keys[0].party, setting, keys[0].shape.single(), alphas, betas);
  ByteReader all(batch.keys);
  for (MultiKey& key : keys) {
    copy_bytes(key.storage.data(), all.take(key.shape.key_bytes()));
    key.hash_key = batch.parameters.salt_of(key.storage.data());  // It only names the pair.
  }
}

void make_big_states(channel::Session& session, const Setting& setting,
                     std::span<const Index> alphas, Bytes betas, std::span<MultiKey> keys,
                     int safety) {
  const MultiShape& shape = keys[0].shape;
  const size_t points = shape.points();
  // Two matrices can fall short on each level of each key.
  const size_t spare_sums = safety + std::bit_width(2 * keys.size() * (shape.depth() + 1));
  const size_t at_once = ceil_div(kProductsAtOnce, points * (points + spare_sums));
  Supply supply(session, keys[0].party, setting.base_ot);
  supply.stock(0);
  setting.progress(0);
  for (size_t first = 0; first < keys.size(); first += at_once) {
    const size_t count = std::min(at_once, keys.size() - first);
    const size_t beta_bytes = points * shape.group().bytes();
    make_big_state(
        session, setting, supply, spare_sums, alphas.subspan(first * points, count * points),
        betas.subspan(first * beta_bytes, count * beta_bytes), keys.subspan(first, count));
  }
}

void require_scheme(Scheme scheme, size_t points) {
  if (scheme > Scheme::big_state)
    throw BadInput("okvs and batch-code keys need a dealer; use `scheme` sum or big-state");
  if (scheme == Scheme::big_state && points > kMaxBigStatePoints) {
    throw BadInput(
        "without a dealer, big-state's traffic grows with the cube of its points, so it takes at "
        "most ",
        kMaxBigStatePoints, "; use `scheme` sum");
  }
}

}  // namespace

MultiShape shape_for(std::optional<Scheme> scheme, unsigned bits, const arith::Group& group,
                     uint32_t most) {
  constexpr fss::Function kPoint = fss::Function::point;
  const bool suits_sum =
      most > kMaxBigStatePoints || MultiShape::best_scheme(kPoint, kMaxBits, most) == Scheme::sum;
  const Scheme chosen = scheme.value_or(suits_sum ? Scheme::sum : Scheme::big_state);
  require_scheme(chosen, most);
  require_feasible({kPoint, fss::Layout::wide, bits, group}, most);
  return {kPoint, chosen, bits, group, most};
}

std::vector<MultiKey> generate_multi_keys(channel::Session& session, unsigned party,
                                          const Setting& setting, const MultiShape& shape,
                                          std::span<const Index> alphas, Bytes betas, int safety) {
  const size_t count = alphas.size() / shape.points();
  expects(count > 0 && alphas.size() == count * shape.points(), "each key has all its points");
  expects(!shape.has_intervals(), "intervals need a dealer");
  require_scheme(shape.scheme(), shape.points());
  require_feasible(shape.single(), alphas.size());
  fss::require_points(shape.single(), alphas, betas);
  std::vector<MultiKey> keys;
  while (keys.size() < count) keys.push_back(MultiKey::blank(shape, party));
  shape.scheme() == Scheme::sum ? make_sums(session, setting, alphas, betas, keys)
                                : make_big_states(session, setting, alphas, betas, keys, safety);
  return keys;
}

}  // namespace halftree::dkg
