#include <vector>

#include "halftree/core/base/benchmark.hpp"
#include "halftree/core/kernel/dispatch.hpp"

namespace halftree::kernel {
namespace {

// Runs `apply` in place over blocks that fit the first-level cache.
template <class Apply>
Benchmark in_cache(const char* name, Apply apply) {
  return {name, "block", [apply]() -> Benchmark::Run {
            AesKey key{};
            const uint8_t zeros[16] = {};
            active().expand_key(zeros, sizeof zeros, key);
            return [apply, key, blocks = std::vector<Block>(1024)]() mutable {
              constexpr uint64_t kPasses = 2048;
              for (uint64_t pass = 0; pass < kPasses; ++pass) apply(key, blocks);
              return Benchmark::Work{kPasses * blocks.size()};
            };
          }};
}

}  // namespace

Benchmark aes_floor() {
  return in_cache("aes/floor", [](const AesKey& key, std::vector<Block>& blocks) {
    active().encrypt(key, blocks.data(), blocks.data(), blocks.size());
  });
}

Benchmarks benchmarks() {
  return {in_cache("hash/128", [](const AesKey& key, std::vector<Block>& blocks) {
    active().hash({&key, {}}, blocks.data(), blocks.data(), blocks.size());
  })};
}

}  // namespace halftree::kernel
