// Constant-time arithmetic on the machine words that the output groups are made of.
//
// Each type has `add`, `negate`, and `from_pad`, which turns a uniform `Pad` into a word.
#pragma once

#include <cstdint>

#include "halftree/core/base/block.hpp"
#include "halftree/core/base/constant_time.hpp"

namespace halftree::arith {

/// Integers that wrap at the width of T.
template <class T>
struct WrappingWords {
  using Word = T;
  using Pad = T;
  Word add(Word a, Word b) const { return static_cast<Word>(a + b); }
  Word negate(Word a) const { return static_cast<Word>(0 - a); }
  Word from_pad(Pad pad) const { return pad; }
};

/// Bit strings under XOR.
template <class T>
struct XorWords {
  using Word = T;
  using Pad = T;
  Word add(Word a, Word b) const { return a ^ b; }
  Word negate(Word a) const { return a; }
  Word from_pad(Pad pad) const { return pad; }
};

/// Residues below any 64-bit modulus.
struct ModularWords {
  using Word = uint64_t;
  using Pad = Uint128;

  uint64_t modulus;

  Word add(Word a, Word b) const { return subtract(a, modulus - b); }
  Word negate(Word a) const { return subtract(0, a); }

  /// floor(pad * modulus / 2^128). It is as near uniform as the remainder, within 2^-64, and
  /// takes two multiplications and no division.
  Word from_pad(Pad pad) const {
    const Uint128 low = Uint128{static_cast<uint64_t>(pad)} * modulus;
    return static_cast<Word>(((pad >> 64) * modulus + (low >> 64)) >> 64);
  }

 private:
  Word subtract(Word a, Word b) const { return a - b + (modulus & ct::mask(a < b ? 1 : 0)); }
};

}  // namespace halftree::arith
