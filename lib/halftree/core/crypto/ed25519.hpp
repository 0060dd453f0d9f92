// Ed25519 signatures (RFC 8032), from OpenSSL. Signing is deterministic.
#pragma once

#include <array>
#include <cstdint>

#include "halftree/core/base/bytes.hpp"

namespace halftree::crypto::ed25519 {

using Seed = std::array<uint8_t, 32>;
using PublicKey = std::array<uint8_t, 32>;
using Signature = std::array<uint8_t, 64>;

PublicKey public_key_of(const Seed& seed);
Signature sign(const Seed& seed, Bytes message);
bool verify(const PublicKey& key, Bytes message, const Signature& signature);

}  // namespace halftree::crypto::ed25519
