// The random band OKVS of "Near-Optimal Oblivious Key-Value Stores for Efficient PSI, PSU and
// Volume-Hiding Multi-Maps". A key's value is the sum of those rows of a table that its band
// selects.
//
// With twice as many rows as keys, a key's band depends on the others' with chance about 2^-78.
// Every row that the system leaves free is random, so if the values are uniform, so is the table.
#pragma once

#include <span>

#include "halftree/core/arith/group.hpp"
#include "halftree/core/crypto/aes.hpp"

namespace halftree::okvs {

inline constexpr size_t kBandBits = 80;

constexpr size_t rows_for(size_t keys) { return 2 * keys + kBandBits; }

/// Bit i selects row start + i. Bit 0 is set.
struct Band {
  Uint128 bits;
  uint32_t start;
};

/// From AES under a public key, which belongs to one table.
void bands_of(const crypto::Aes& aes, size_t rows, std::span<const Index> keys,
              std::span<Band> bands);

/// Changes a table of random rows so that it decodes to `values`, a row for each band, which it
/// spoils. A row is a vector of the group, in which the system is solved. It says whether there was
/// a solution. Time and addresses depend on the bands, and in a modular group on the values.
bool encode_vartime(const arith::Group& group, std::span<const Band> bands, MutableBytes values,
                    MutableBytes table);

}  // namespace halftree::okvs
