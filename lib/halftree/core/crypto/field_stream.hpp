// Pseudorandom elements of a field, by number: AES in counter mode, whole blocks to an element.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>

#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/aes.hpp"
#include "halftree/core/crypto/random.hpp"
#include "halftree/core/kernel/wide_gf.hpp"

namespace halftree::crypto {

/// The blocks that make one uniform element.
template <class Field>
inline constexpr size_t kPadBlocks = ceil_div(Field::kPadBytes, sizeof(Block));

template <class Field>
class FieldStream {
 public:
  /// The key is as long as the seed. Where an attacker sees the elements of many secret seeds, each
  /// needs a public salt of its own, or one guess would test them all.
  template <AnyNode Seed = Block>
  explicit FieldStream(const Seed& seed, const Block& salt = {})
      : aes_(bytes_in(seed)), salt_(salt) {}

  /// The elements from number `first` on. Even `first` may be secret.
  void fill(uint64_t first, std::span<Field> elements) const {
    if constexpr (std::same_as<Field, kernel::Gf128>) {
      aes_.encrypt_counters(first, {reinterpret_cast<Block*>(elements.data()), elements.size()},
                            salt_);
    } else {
      constexpr size_t kTile = 16;
      Secret<std::array<Block, kTile * kPadBlocks<Field>>> pads;
      for (size_t at = 0; at < elements.size(); at += kTile) {
        const size_t count = std::min(kTile, elements.size() - at);
        aes_.encrypt_counters((first + at) * kPadBlocks<Field>,
                              std::span(*pads).first(count * kPadBlocks<Field>), salt_);
        for (size_t i = 0; i < count; ++i) {
          elements[at + i] =
              Field::from_pad(bytes_of(std::span(*pads).subspan(i * kPadBlocks<Field>)).data());
        }
      }
    }
  }

  Field at(uint64_t number) const {
    Field element{};
    fill(number, {&element, 1});
    return element;
  }

  /// The first `count`, for public use.
  std::vector<Field> first(size_t count) const {
    std::vector<Field> elements(count);
    fill(0, elements);
    return elements;
  }

  /// The weights of a check, of which the last is 1, for the term that masks the others.
  std::vector<Field> masked_weights(size_t count) const {
    std::vector<Field> weights = first(count);
    weights.back() = Field::one();
    return weights;
  }

 private:
  Aes aes_;
  Block salt_;
};

/// `count` secret elements.
template <class Field>
SecretVector<Field> draw_elements(Random& random, size_t count) {
  SecretBytes pads(count * Field::kPadBytes);
  random.fill(pads);
  SecretVector<Field> elements(count);
  for (size_t i = 0; i < count; ++i) elements[i] = Field::from_pad(&pads[i * Field::kPadBytes]);
  return elements;
}

}  // namespace halftree::crypto
