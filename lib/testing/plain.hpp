// Slow, plain references, written from the definitions over OpenSSL. They run none of the library's
// kernels or arithmetic, and are not constant time.
#pragma once

#include <string>
#include <vector>

#include "halftree/core/arith/group.hpp"
#include "testing/buffer.hpp"

namespace halftree::testing::plain {

/// AES in ECB mode, with a key of any of the three sizes.
Blocks aes(Bytes key, Blocks blocks);

/// S, and the key of AES, which is all zeros unless it is given.
struct Salt {
  Salt(Block s = {}, Block key = {}) : offset(s), aes_key(key) {}  // NOLINT(*-explicit-*)
  Block offset;
  Block aes_key;
};
inline Salt salted(Block salt) { return {salt, salt}; }

/// H_S(x) of "Half-Tree", Theorem 2.
Block hash(const Salt& salt, Block x);

/// H_S(x ^ j) for j = first_tweak, first_tweak + 1, ..., cut to `size` bytes.
Buffer stretch(const Salt& salt, Block x, uint64_t first_tweak, size_t size);

/// A child in a correlated tree: H_S(x) on the left, and H_S(x) ^ x on the right.
Block child(const Salt& salt, Block x, bool right);

/// `block` if `condition` holds, else zero.
inline Block times(bool condition, Block block) { return condition ? block : Block{}; }

Block sum(std::span<const Block> blocks);

/// Arithmetic on rows of elements, in which a `bit` has a byte to itself.
///@{
Buffer add(const arith::Group& group, Buffer a, Bytes b);
Buffer negate(const arith::Group& group, Bytes a);
/// By -1, 0 or 1.
Buffer multiply(const arith::Group& group, int factor, Bytes a);
///@}

/// The first `count` places of a vector as a row, and a row as a vector.
///@{
Buffer unpack(const arith::Group& group, Bytes vector, size_t count);
Buffer pack(const arith::Group& group, Bytes row);
///@}

/// floor(pad * modulus / 2^128), for a pad of 16 bytes.
uint64_t residue(Bytes pad, uint64_t modulus);

/// A little-endian number of any length, in decimal.
std::string decimal(Bytes number);

/// Every family, with widths on both sides of a word, a block and a leaf, and the extreme moduli.
std::vector<arith::Group> sample_groups();

}  // namespace halftree::testing::plain
