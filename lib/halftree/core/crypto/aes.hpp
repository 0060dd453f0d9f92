// AES (FIPS 197), encryption only, on the active back end.
#pragma once

#include <span>

#include "halftree/core/base/block.hpp"
#include "halftree/core/base/secret.hpp"
#include "halftree/core/kernel/dispatch.hpp"

namespace halftree::crypto {

class Aes {
 public:
  /// Takes a key of 16, 24 or 32 bytes.
  explicit Aes(Bytes key) {
    expects(key.size() == 16 || key.size() == 24 || key.size() == 32, "AES has three key sizes");
    kernel::active().expand_key(key.data(), key.size(), *key_);
  }

  explicit Aes(const Block& key) : Aes(bytes_in(key)) {}

  /// Changes to another key of 16 bytes.
  void rekey(const Block& key) {
    kernel::active().expand_key(bytes_in(key).data(), sizeof key, *key_);
  }

  /// Encrypts each block in place.
  void encrypt(std::span<Block> blocks) const {
    kernel::active().encrypt(*key_, blocks.data(), blocks.data(), blocks.size());
  }

  /// Sets block i to the encryption of `salt`, with first + i added to its low word.
  void encrypt_counters(uint64_t first, std::span<Block> blocks, const Block& salt = {}) const {
    kernel::active().encrypt_counters(*key_, {salt.low + first, salt.high}, blocks.data(),
                                      blocks.size());
  }

  const kernel::AesKey& expanded() const { return *key_; }

 private:
  Secret<kernel::AesKey> key_;
};

}  // namespace halftree::crypto
