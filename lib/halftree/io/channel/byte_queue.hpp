// A queue of bytes in chunks that are used again, and wiped when they are freed.
#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <vector>

#include "halftree/core/base/secret.hpp"

namespace halftree::channel {

/// For one writer and one reader, who share a lock for every call. The spans stay valid without the
/// lock, so that both can copy at once.
class ByteQueue {
 public:
  static constexpr size_t kChunkBytes = size_t{256} << 10;

  explicit ByteQueue(size_t chunk_bytes = kChunkBytes) : chunk_bytes_(chunk_bytes) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  /// Where the next bytes go. Never empty, and valid until `commit`.
  MutableBytes room();
  /// Adds the first `count` bytes of the room.
  void commit(size_t count);

  /// Some of the oldest bytes, valid until `consume`. Empty only if the queue is.
  Bytes front() const;
  /// Removes the first `count` bytes of the front.
  void consume(size_t count);

  /// Copies in the start of `from`, with `lock` released meanwhile, and returns its size.
  size_t push_some(Bytes from, std::unique_lock<std::mutex>& lock);
  /// Moves the front to the start of `into` in the same way.
  size_t pop_some(MutableBytes into, std::unique_lock<std::mutex>& lock);

 private:
  size_t chunk_bytes_;
  std::deque<SecretBytes> chunks_;
  std::vector<SecretBytes> spare_;
  size_t start_ = 0;  // The place of the oldest byte in the first chunk.
  size_t size_ = 0;
};

}  // namespace halftree::channel
