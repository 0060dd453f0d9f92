// The secret that two parties share to authenticate each other, and its file.
#pragma once

#include <array>
#include <cstdint>

#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/random.hpp"
#include "halftree/io/file/container.hpp"

namespace halftree::net {

class ChannelKey {
 public:
  static constexpr size_t kBytes = 32;

  static ChannelKey generate(crypto::Random& random);

  /// Reads a whole container. Throws BadInput unless it holds one channel key.
  static ChannelKey read(file::ContainerReader& reader);
  void write(file::Sink& sink) const;

  Bytes secret() const { return *secret_; }

 private:
  explicit ChannelKey(Block id) : id_(id) {}

  Block id_;  // Public, and independent of the secret. It lets people compare their copies.
  Secret<std::array<uint8_t, kBytes>> secret_;
};

}  // namespace halftree::net
