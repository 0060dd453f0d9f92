#include "halftree/silent/plan.hpp"

#include <algorithm>

namespace halftree::silent {
namespace {

constexpr size_t kMaxRoundsPerEpoch = 16;

// The smallest round that makes `count`, or else the largest. Several instances pay off where one
// secret has outgrown the cache, unless a row fills a cache line by itself.
Round round_for(Type type, unsigned level, unsigned secret_bits, uint64_t count) {
  const bool is_wide = type == Type::gold384 || type == Type::bls_fr || level > 128;
  Round round{};
  for (const lpn::Set& set : lpn::sets_for(level)) {
    if (set.secret_bits > secret_bits || (is_cot(type) && set.fields == lpn::Fields::large))
      continue;
    for (const size_t instances : {size_t{1}, lpn::kMaxInstances}) {
      if (instances == 1 ? set.secret_bits > 16 && !is_wide : set.secret_bits < 16 || is_wide)
        continue;
      round = {set, instances};
      if (round.capacity() >= count) return round;
    }
  }
  return round;
}

}  // namespace

size_t Epoch::trees() const {
  size_t count = 0;
  for (const Round& round : rounds) count += round.trees();
  return count;
}

size_t bases_for(Type type, const Epoch& epoch) {
  // A check is masked by one element of its field, and gf128 has a second check.
  if (type == Type::cot) return epoch.trees() * epoch.depth() + 128;
  if (is_cot(type)) return level_of(type);
  if (type == Type::gf128) return epoch.trees() * (epoch.depth() + 1) + 2;
  return epoch.trees() + 1;
}

// Works backwards, as each stage must make what the next one spends.
Plan plan_for(Type type, uint64_t count, Role shielded, unsigned secret_bits) {
  expects(count >= 1 && count <= kMaxCount, "a run makes 1 to 2^40 correlations");
  Plan plan{.base_count = count};
  const unsigned level =
      shielded == Role::receiver && !is_cot(type) ? lpn::kGuardedLevel : level_of(type);
  const Round main_round = round_for(type, level, secret_bits, count);
  size_t next_secret = 0;
  size_t next_bases = 0;
  for (uint64_t left = count;;) {
    Epoch epoch;
    do {
      Round round = left > 0 ? main_round : round_for(type, level, secret_bits, plan.base_count);
      round.next_secret = next_secret;
      round.next_bases = epoch.rounds.empty() ? next_bases : 0;
      round.outputs = std::min<uint64_t>(left, round.capacity() - round.reserved());
      left -= round.outputs;
      next_secret = round.secret();
      epoch.rounds.insert(epoch.rounds.begin(), round);
    } while (left > 0 && epoch.rounds.size() < kMaxRoundsPerEpoch);
    next_bases = bases_for(type, epoch);

    // A small stage is worth its round trips only if it saves a third of the base correlations.
    const bool is_small =
        epoch.rounds.size() == 1 && (plan.epochs.empty() || epoch.rounds[0].outputs == 0);
    if (is_small && 3 * (next_secret + next_bases) > 2 * plan.base_count) break;
    plan.base_count = next_secret + next_bases;
    plan.epochs.push_back(std::move(epoch));
  }
  std::ranges::reverse(plan.epochs);
  return plan;
}

}  // namespace halftree::silent
