// Containers for secrets: they cannot be copied by accident, and wipe their memory on release.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstring>
#include <new>
#include <span>
#include <vector>

#include "halftree/core/base/bytes.hpp"

namespace halftree {

/// Zeroes memory in a way that the optimiser keeps.
inline void wipe(void* data, size_t size) {
  if (size > 0) std::memset(data, 0, size);  // `data` may be null.
  asm volatile("" : : "r"(data) : "memory");
}

/// Allocates on cache lines, or on huge pages if the size is worth one, and wipes what it frees.
template <class T>
struct WipingAllocator {
  using value_type = T;
  static constexpr size_t kHugePage = size_t{2} << 20;

  static bool is_huge(size_t count) { return count * sizeof(T) >= kHugePage; }
  static std::align_val_t alignment(size_t count) {
    return std::align_val_t{is_huge(count) ? kHugePage : 64};
  }

  WipingAllocator() = default;
  template <class U>
  explicit WipingAllocator(const WipingAllocator<U>& /*other*/) {}

  T* allocate(size_t count) {
    void* const data = ::operator new(count * sizeof(T), alignment(count));
    if (is_huge(count)) madvise(data, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(data);
  }
  void deallocate(T* data, size_t count) {
    wipe(data, count * sizeof(T));
    ::operator delete(data, alignment(count));
  }
  bool operator==(const WipingAllocator&) const = default;
};

template <Plain T>
class SecretVector : public std::vector<T, WipingAllocator<T>> {
 public:
  SecretVector() = default;
  explicit SecretVector(size_t size) : std::vector<T, WipingAllocator<T>>(size) {}
  SecretVector(SecretVector&&) noexcept = default;
  SecretVector& operator=(SecretVector&&) noexcept = default;
  SecretVector(const SecretVector&) = delete;
  SecretVector& operator=(const SecretVector&) = delete;
  ~SecretVector() = default;

  /// The first `count` elements, growing if need be. A scratch buffer is so allocated only once.
  std::span<T> room(size_t count) {
    if (this->size() < count) this->resize(count);
    return {this->data(), count};
  }

  /// Adds `count` zeroed elements, and returns them.
  std::span<T> extend(size_t count) { return room(this->size() + count).last(count); }

  void append(std::span<const T> values) {
    copy_bytes(mutable_bytes_of(extend(values.size())).data(), bytes_of(values));
  }
};

using SecretBytes = SecretVector<uint8_t>;

/// One secret value, held in place. Moving it wipes the source.
template <Plain T>
class Secret {
 public:
  Secret() = default;
  explicit Secret(const T& value) : value_(value) {}
  Secret(Secret&& other) noexcept : value_(other.value_) { wipe(&other.value_, sizeof(T)); }
  Secret& operator=(Secret&& other) noexcept {
    if (this != &other) {
      value_ = other.value_;
      wipe(&other.value_, sizeof(T));
    }
    return *this;
  }
  Secret(const Secret&) = delete;
  Secret& operator=(const Secret&) = delete;
  ~Secret() { wipe(&value_, sizeof(T)); }

  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

 private:
  T value_{};
};

}  // namespace halftree
