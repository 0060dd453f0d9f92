// Secrets as undefined memory. valgrind and MemorySanitizer follow that through all arithmetic, and
// report each branch and each address that depends on it.
#pragma once

#include "halftree/core/crypto/random.hpp"

namespace halftree::testing {

/// Whether this runs under one of the two.
bool tracks_taint();

/// valgrind does. MemorySanitizer sees only what it has compiled.
bool sees_libraries();

void taint(Bytes secret);

/// Whether any bit is.
bool is_tainted(Bytes bytes);

/// All that it gives is tainted.
class TaintedRandom final : public crypto::Random {
 public:
  explicit TaintedRandom(crypto::Random& inner) : inner_(inner) {}

  void fill(MutableBytes bytes) override {
    inner_.fill(bytes);
    taint(bytes);
  }

 private:
  crypto::Random& inner_;
};

}  // namespace halftree::testing
