// The secret that two servers share, and keep from their clients, to mask their answers.
#pragma once

#include <array>
#include <cstdint>

#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/random.hpp"
#include "halftree/io/file/container.hpp"

namespace halftree::jobs {

struct MaskKey {
  Block id;  ///< Public, and independent of the secret.
  Secret<std::array<uint8_t, 32>> secret;

  static MaskKey generate(crypto::Random& random) {
    MaskKey key{random.draw<Block>(), {}};
    random.fill(*key.secret);
    return key;
  }

  /// Reads a whole container. Throws BadInput unless it holds one mask key.
  static MaskKey read(file::ContainerReader& reader) {
    reader.require_kind({file::Kind::mask_key}, "a mask key");
    return {reader.header().id, file::read_only_record<std::array<uint8_t, 32>>(reader)};
  }

  void write(file::Sink& sink) const {
    file::ContainerWriter writer(sink, {.kind = file::Kind::mask_key, .id = id, .version = 2});
    writer.write_frame(*secret, 1);
    writer.finish();
  }
};

}  // namespace halftree::jobs
