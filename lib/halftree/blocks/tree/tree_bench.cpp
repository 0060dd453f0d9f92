#include "halftree/blocks/tree/ggm.hpp"
#include "halftree/blocks/tree/pprf.hpp"
#include "halftree/core/base/benchmark.hpp"

namespace halftree::tree {
namespace {

// Trees of the depth that silent OT uses.
class Trees {
 public:
  Trees(bool pseudorandom, bool punctured)
      : pseudorandom_(pseudorandom), punctured_(punctured), sums_(pseudorandom ? 9 : 10) {}

  uint64_t operator()() {
    uint64_t leaves = 0;
    for (uint32_t i = 0; i < 1024; ++i) leaves += grow(i).size();
    return leaves;
  }

 private:
  std::span<Block> grow(uint32_t i) {
    if (punctured_) {
      return pseudorandom_ ? ggm_.pseudorandom_punctured(i, sums_)
                           : ggm_.correlated_punctured(i, sums_);
    }
    return pseudorandom_ ? ggm_.pseudorandom({1, 2}, {i, 0}, sums_)
                         : ggm_.correlated({1, 2}, {i, 0}, sums_);
  }

  bool pseudorandom_;
  bool punctured_;
  std::vector<Block> sums_;
  Ggm ggm_{crypto::CcrHash()};
};

class PprfDomain {
 public:
  uint64_t operator()() {
    constexpr uint64_t kPoints = 1 << 20;
    for (uint64_t first = 0; first < kPoints; first += values_.size()) {
      key_.evaluate_range(first, values_, walker_);
    }
    return kPoints;
  }

 private:
  crypto::SystemRandom random_;
  PprfKey key_ = PprfKey::generate(20, random_);
  std::vector<Block> values_ = std::vector<Block>(1 << 15);
  Walker<Block> walker_;
};

}  // namespace

Benchmarks benchmarks() {
  return {
      benchmark_of<Trees>("cggm/full", "leaf", false, false),
      benchmark_of<Trees>("cggm/punctured", "leaf", false, true),
      benchmark_of<Trees>("pcggm/full", "leaf", true, false),
      benchmark_of<Trees>("pcggm/punctured", "leaf", true, true),
      benchmark_of<PprfDomain>("pprf/all", "point"),
  };
}

}  // namespace halftree::tree
