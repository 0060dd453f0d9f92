// SHA-512's compression function (FIPS 180-4) on several messages at once, a word of each in every
// vector. The contract is in kernel.hpp.
#pragma once

#include "halftree/core/kernel/lanes.hpp"

namespace halftree::kernel {

inline constexpr uint64_t kSha512Constants[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};

template <class Lane>
class Sha512Lanes {
 public:
  static constexpr size_t kMessages = 2 * Lane::kBlocks;

  static void compress(uint64_t (*states)[8], const uint8_t* const* messages, size_t blocks) {
    V state[8];
    for (size_t i = 0; i < 8; ++i) {
      for (size_t m = 0; m < kMessages; ++m) state[i][m] = states[m][i];
    }
    for (size_t block = 0; block < blocks; ++block) absorb(state, messages, 128 * block);
    for (size_t i = 0; i < 8; ++i) {
      for (size_t m = 0; m < kMessages; ++m) states[m][i] = state[i][m];
    }
  }

 private:
  using V = Vec<Lane>;

  // The rotations right by a, b and c, of which the last may be a shift.
  template <int kA, int kB, int kC, bool kRotatesC>
  HALFTREE_INLINE static V sigma(V x) {
    const V right = x >> kA ^ x >> kB ^ x >> kC;
    const V left = x << (64 - kA) ^ x << (64 - kB);
    return kRotatesC ? right ^ left ^ x << (64 - kC) : right ^ left;
  }

  HALFTREE_INLINE static void absorb(V (&state)[8], const uint8_t* const* messages, size_t offset) {
    V w[16];
    HALFTREE_UNROLL
    for (size_t i = 0; i < 16; i += 2) {
      const auto pairs = [&](size_t m) HALFTREE_INLINE {
        const size_t at = offset + 8 * i;
        return Lane::reverse_words(Lane::join(messages[m] + at, messages[kMessages - 2 + m] + at));
      };
      w[i] = Lane::low_words(pairs(0), pairs(1));
      w[i + 1] = Lane::high_words(pairs(0), pairs(1));
    }

    V s[8];
    __builtin_memcpy(s, state, sizeof s);
    for (size_t first = 0; first < 80; first += 16) {
      HALFTREE_UNROLL
      for (size_t i = 0; i < 16; ++i) {
        // The working variables a to h stay in place, and their names turn.
        const auto at = [&](size_t name) HALFTREE_INLINE -> V& { return s[(name + 16 - i) % 8]; };
        const V sum = at(7) + w[i] + kSha512Constants[first + i] +
                      (at(6) ^ (at(4) & (at(5) ^ at(6)))) + sigma<14, 18, 41, true>(at(4));
        at(3) += sum;
        at(7) =
            sum + sigma<28, 34, 39, true>(at(0)) + (at(1) ^ ((at(0) ^ at(1)) & (at(1) ^ at(2))));
        if (first < 64) {
          w[i] += sigma<1, 8, 7, false>(w[(i + 1) % 16]) + w[(i + 9) % 16] +
                  sigma<19, 61, 6, false>(w[(i + 14) % 16]);
        }
      }
    }
    HALFTREE_UNROLL
    for (size_t i = 0; i < 8; ++i) state[i] += s[i];
  }
};

template <class Lane>
void sha512_compress(uint64_t (*states)[8], const uint8_t* const* messages, size_t blocks) {
  for (size_t m = 0; m < kSha512Messages; m += Sha512Lanes<Lane>::kMessages) {
    Sha512Lanes<Lane>::compress(states + m, messages + m, blocks);
  }
}

}  // namespace halftree::kernel
