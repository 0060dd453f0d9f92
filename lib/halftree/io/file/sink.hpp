// Where a stream of bytes goes.
#pragma once

#include <initializer_list>

#include "halftree/core/base/secret.hpp"

namespace halftree::file {

class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  /// Takes up to four pieces, in order, and holds none of them back.
  virtual void write(std::initializer_list<Bytes> pieces) = 0;
};

struct MemorySink final : Sink {
  void write(std::initializer_list<Bytes> pieces) override {
    for (const Bytes piece : pieces) bytes.append(piece);
  }

  SecretBytes bytes;
};

}  // namespace halftree::file
