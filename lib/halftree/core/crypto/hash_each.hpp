// SHA-2 of many messages, several at once where the processor is faster so.
#pragma once

#include <span>

#include "halftree/core/crypto/hash.hpp"

namespace halftree::crypto {

/// Gives each message the digest that Sha2<kBytes>(domain) would. Neighbours of one size go
/// together.
template <size_t kBytes>
void hash_each(std::string_view domain, std::span<const Bytes> messages,
               std::span<std::array<uint8_t, kBytes>> digests);

}  // namespace halftree::crypto
