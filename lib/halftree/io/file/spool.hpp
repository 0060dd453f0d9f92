// Bytes that are read more than once, in bounded memory.
//
// What goes to disk is encrypted by AES-256 in counter mode, under a key that each spool draws and
// never writes. A byte's offset is its place in the key stream, and no offset is written twice.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/aes.hpp"
#include "halftree/io/file/descriptor.hpp"
#include "halftree/io/file/input.hpp"

namespace halftree::file {

/// Holds a little in memory, and more in a file with no name in its scope's temporary folder. If
/// the scope has none, it holds all in memory.
class Spool {
 public:
  static constexpr size_t kMemoryBytes = size_t{8} << 20;

  Spool() = default;

  /// Its file goes in `folder`, and is made at once, so that a bad folder shows early.
  static Spool in_folder(const std::string& folder);

  /// For bytes that last as long as a server. They belong on a disk, and /tmp is often memory.
  static Spool lasting();

  /// The rest of `input`. A regular file is read where it lies, and anything else is copied.
  explicit Spool(Input input);

  /// Not for a spool that was made from an input.
  void append(Bytes bytes);

  uint64_t size() const { return size_; }

  /// Fills `into` from `offset` on. Threads may do this at once.
  void read(uint64_t offset, MutableBytes into) const;

 private:
  void use_temporary(Descriptor file);
  void spill(uint64_t offset, Bytes bytes);

  SecretBytes memory_;  // All of the bytes, until there is a file. Then, some on their way there.
  std::optional<Descriptor> file_;
  std::optional<crypto::Aes> cipher_;  // Unless the file is an input.
  const char* usual_folder_ = "/tmp";
  Bytes lent_;  // The bytes of an input in memory.
  uint64_t start_ = 0;
  uint64_t size_ = 0;
};

}  // namespace halftree::file
