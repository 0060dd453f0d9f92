#include "halftree/io/channel/byte_queue.hpp"

#include <algorithm>

namespace halftree::channel {
namespace {

size_t copy_unlocked(MutableBytes to, Bytes from, std::unique_lock<std::mutex>& lock) {
  const size_t count = std::min(to.size(), from.size());
  lock.unlock();
  copy_bytes(to.data(), from.first(count));
  lock.lock();
  return count;
}

}  // namespace

MutableBytes ByteQueue::room() {
  const size_t end = start_ + size_;
  if (end == chunks_.size() * chunk_bytes_) {
    if (spare_.empty()) spare_.emplace_back(chunk_bytes_);
    chunks_.push_back(std::move(spare_.back()));
    spare_.pop_back();
  }
  return MutableBytes(chunks_.back()).subspan(end % chunk_bytes_);
}

void ByteQueue::commit(size_t count) { size_ += count; }

Bytes ByteQueue::front() const {
  if (empty()) return {};
  return Bytes(chunks_.front()).subspan(start_, std::min(size_, chunk_bytes_ - start_));
}

void ByteQueue::consume(size_t count) {
  size_ -= count;
  start_ += count;
  if (start_ < chunk_bytes_) return;
  spare_.push_back(std::move(chunks_.front()));
  chunks_.pop_front();
  start_ = 0;
}

size_t ByteQueue::push_some(Bytes from, std::unique_lock<std::mutex>& lock) {
  const size_t count = copy_unlocked(room(), from, lock);
  commit(count);
  return count;
}

size_t ByteQueue::pop_some(MutableBytes into, std::unique_lock<std::mutex>& lock) {
  const size_t count = copy_unlocked(into, front(), lock);
  consume(count);
  return count;
}

}  // namespace halftree::channel
