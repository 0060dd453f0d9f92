// SHAKE256 (FIPS 202) as a random oracle with long outputs, with its uses kept apart by name.
#pragma once

#include <memory>
#include <string_view>

#include "halftree/core/base/bytes.hpp"

struct evp_md_ctx_st;

namespace halftree::crypto {

/// Frames its input as Sha2 does: the length of `domain`, `domain`, and then all that is added.
class Shake256 {
 public:
  explicit Shake256(std::string_view domain);

  Shake256& append(Bytes bytes);

  template <Plain T>
  Shake256& write(const T& value) {
    return append(bytes_in(value));
  }

  /// Fills `output`, and starts again in the same domain, which must still be alive.
  void finish(MutableBytes output);

 private:
  void start();

  std::string_view domain_;
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace halftree::crypto
