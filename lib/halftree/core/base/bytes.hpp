// Byte strings, little-endian integers, and the one bounded reader that all parsing goes through.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "halftree/core/base/error.hpp"

namespace halftree {

static_assert(std::endian::native == std::endian::little, "formats are read in place");

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

/// Reads a little-endian value at any alignment.
template <Plain T>
T load(const uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

/// Writes a little-endian value at any alignment.
template <Plain T>
void store(uint8_t* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

/// Copies all of `from`, which may be empty.
inline void copy_bytes(uint8_t* to, Bytes from) {
  if (!from.empty()) std::memcpy(to, from.data(), from.size());
}

template <Plain T, size_t kExtent>
Bytes bytes_of(std::span<T, kExtent> values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()};
}

template <Plain T, size_t kExtent>
MutableBytes mutable_bytes_of(std::span<T, kExtent> values) {
  return {reinterpret_cast<uint8_t*>(values.data()), values.size_bytes()};
}

/// The bytes of one value.
template <Plain T>
Bytes bytes_in(const T& value) {
  return bytes_of(std::span(&value, 1));
}

inline Bytes bytes_of(std::string_view text) { return bytes_of(std::span(text)); }

inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

constexpr size_t ceil_div(size_t a, size_t b) { return a / b + (a % b != 0 ? 1 : 0); }

/// Takes fields from the front of a byte string. Reading past its end throws BadInput.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}

  Bytes take(size_t size) {
    if (size > rest_.size()) throw BadInput("a field is cut short");
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <Plain T>
  T read() {
    return load<T>(take(sizeof(T)).data());
  }

  Bytes rest() const { return rest_; }

  /// Throws BadInput unless every byte has been taken.
  void finish() const {
    if (!rest_.empty()) throw BadInput("bytes follow the last field");
  }

 private:
  Bytes rest_;
};

/// Builds what ByteReader takes apart. It does not wipe, so it is for public fields.
class ByteWriter {
 public:
  ByteWriter() { bytes_.reserve(kTypicalSize); }

  ByteWriter& append(Bytes bytes) {
    const size_t end = bytes_.size();
    bytes_.resize(end + bytes.size());
    copy_bytes(bytes_.data() + end, bytes);
    return *this;
  }

  template <Plain T>
  ByteWriter& write(const T& value) {
    return append(bytes_in(value));
  }

  Bytes bytes() const { return bytes_; }
  std::vector<uint8_t> release() { return std::move(bytes_); }

 private:
  static constexpr size_t kTypicalSize = 96;
  std::vector<uint8_t> bytes_;
};

}  // namespace halftree
