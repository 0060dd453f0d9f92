// Randomness that is the same in every run, and owes nothing to the library's AES.
#pragma once

#include <algorithm>
#include <random>

#include "halftree/core/arith/group.hpp"
#include "halftree/core/crypto/random.hpp"
#include "testing/buffer.hpp"

namespace halftree::testing {

class SeededRandom final : public crypto::Random {
 public:
  explicit SeededRandom(uint64_t seed = 1) : engine_(seed) {}

  void fill(MutableBytes bytes) override {
    for (size_t at = 0; at < bytes.size(); at += 8) {
      const uint64_t word = engine_();
      std::memcpy(&bytes[at], &word, std::min<size_t>(8, bytes.size() - at));
    }
  }

  Buffer bytes(size_t size) {
    Buffer drawn(size);
    fill(drawn);
    return drawn;
  }

  Blocks blocks(size_t count) { return blocks_of(bytes(count * sizeof(Block))); }

  uint64_t below(uint64_t bound) { return static_cast<uint64_t>(draw<Uint128>() % bound); }

  Index point(unsigned bits) { return draw<Index>() & last_index(bits); }

  std::vector<Index> points(unsigned bits, size_t count) {
    std::vector<Index> drawn(count);
    for (Index& x : drawn) x = point(bits);
    return drawn;
  }

  /// A row of uniform elements.
  Buffer elements(const arith::Group& group, size_t count) {
    Buffer row = bytes(count * group.bytes());
    for (size_t i = 0; i < count; ++i) {
      if (group.family() == arith::Group::Family::bit) row[i] &= 1;
      if (group.family() == arith::Group::Family::modular) store(&row[8 * i], below(group.size()));
    }
    return row;
  }

 private:
  std::mt19937_64 engine_;
};

/// Gives the bytes of a script, and throws if asked for more.
class ScriptedRandom final : public crypto::Random {
 public:
  explicit ScriptedRandom(Buffer script) : script_(std::move(script)) {}
  void fill(MutableBytes bytes) override { copy_bytes(bytes.data(), rest_.take(bytes.size())); }

 private:
  Buffer script_;
  ByteReader rest_{script_};
};

}  // namespace halftree::testing
