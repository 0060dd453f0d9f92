#include "halftree/schemes/silent/stream.hpp"

#include <algorithm>

namespace halftree::silent {

Stream::Stream(Request request, std::unique_ptr<Source> source)
    : request_(std::move(request)),
      source_(std::move(source)),
      share_bytes_(visit_side(request_.type, request_.role,
                              []<class Side>(Side) { return sizeof(typename Side::Share); })) {}

uint64_t Stream::left() const {
  return (request_.count == kOpenEnded ? kMaxCount : request_.count) - position_;
}

Bytes Stream::delta() const {
  if (failure_) std::rethrow_exception(failure_);
  return source_->delta();
}

void Stream::next(uint64_t count, MutableBytes shares) {
  require_left(count);
  require_size(shares, count, share_bytes_);
  uint8_t* to = shares.data();
  pull(count, shares, [&](Bytes some) {
    if (some.data() != to) copy_bytes(to, some);
    to += some.size();
  });
}

void Stream::next(uint64_t count, const Take& take) {
  require_left(count);
  pull(count, {}, take);
}

void Stream::next_in_batches(uint64_t count, size_t size, const Take& take) {
  expects(size > 0 || count == 0, "a batch is not empty");
  SecretBytes pending;
  next(count, [&](Bytes shares) {
    while (!shares.empty()) {
      const size_t due = std::min<uint64_t>(count, size) * share_bytes_;
      const Bytes some = shares.first(std::min(shares.size(), due - pending.size()));
      shares = shares.subspan(some.size());
      if (some.size() < due) pending.append(some);
      if (some.size() < due && pending.size() < due) return;
      take(pending.empty() ? some : pending);
      pending.clear();
      count -= due / share_bytes_;
    }
  });
}

void Stream::pull(uint64_t count, MutableBytes room, const Take& take) {
  attempt({room}, [&] {
    source_->pull(count, room, [&](Bytes shares) {
      take(shares);
      if (request_.progress) request_.progress(shares.size() / share_bytes_);
    });
    position_ += count;
  });
}

void Stream::require_left(uint64_t count) const {
  if (!failure_ && count > left()) {
    throw BadInput("the session has ", left(), " correlations left, and not ", count,
                   "; open another");
  }
}

void Stream::attempt(std::initializer_list<MutableBytes> results,
                     const std::function<void()>& step) {
  try {
    if (failure_) std::rethrow_exception(failure_);
    step();
  } catch (...) {
    failure_ = std::current_exception();
    for (const MutableBytes result : results) wipe(result.data(), result.size());
    throw;
  }
}

void require_size(Bytes buffer, uint64_t count, size_t size) {
  if (buffer.size() != Uint128{count} * size) {
    throw BadInput("a buffer has ", buffer.size(), " bytes, and must have ", count, " times ",
                   size);
  }
}

}  // namespace halftree::silent
