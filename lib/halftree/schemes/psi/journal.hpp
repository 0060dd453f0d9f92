// The finished work of an encoding that is under way, so that a run which is killed can go on.
//
// It is a container with no end, and a frame for each job: the entries that came out, sealed under
// a secret digest of the key and of what went in. A later run reads its input again, and takes each
// job's entries for as long as the seals open. So nothing is ever reused for another key or another
// input, whoever else can read or write the file learns and forges nothing, and a frame that a
// crash has torn only ends the reuse. Only its header need be synced.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halftree/core/crypto/hash.hpp"
#include "halftree/io/file/container.hpp"

namespace halftree::psi {

class Journal final : file::Sink {
 public:
  /// Opens the file at `path`, or makes it. Throws BadInput if that is something else, or in use.
  explicit Journal(std::string path);

  /// Gives the entries of the next job, if that had this digest. After the first that does not,
  /// none does, and the rest of the file is dropped.
  bool recall(const crypto::Digest& digest, std::vector<uint8_t>& entries);

  /// Keeps a job that `recall` did not have. It may run beside `recall`.
  void record(const crypto::Digest& digest, Bytes entries);

  const std::string& path() const { return path_; }

  /// Deletes a journal, once its work is safe elsewhere.
  static void remove(const std::string& path);

 private:
  void write(std::initializer_list<Bytes> pieces) override { input_.descriptor()->write(pieces); }

  std::string path_;
  file::Input input_;
  std::optional<file::ContainerReader> container_;
  bool is_recalling_ = true;
  uint32_t frames_ = 0;
};

}  // namespace halftree::psi
