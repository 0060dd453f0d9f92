// Finds a number that one column has with two paddings, such as 7 and 007, in bounded memory. Its
// owner may mean two things by them, and the kind `number` would make them one.
#pragma once

#include "halftree/core/crypto/hash.hpp"
#include "halftree/schemes/psi/entry_sorter.hpp"

namespace halftree::jobs {

class Paddings {
 public:
  explicit Paddings(file::Spool overflow) : sorter_(kMemoryBytes, std::move(overflow)) {}

  void add(size_t column, std::string_view number, size_t zeros, uint64_t line) {
    const auto name = load<psi::Tag>(hash_.write(column).append(bytes_of(number)).finish().data());
    sorter_.add({name << kNameShift | psi::Tag{zeros & 0xff} << kLineBits | (line & kLineMask)});
    is_padded_ |= zeros > 0;
  }

  /// The lines of one such pair, in order. Nothing may be added afterwards.
  std::optional<std::pair<uint64_t, uint64_t>> find_pair() {
    if (!is_padded_) return std::nullopt;
    const psi::EntrySource sorted = sorter_.sorted();
    for (auto last = sorted(), next = sorted(); next; last = std::exchange(next, sorted())) {
      const psi::Tag difference = last->tag ^ next->tag;
      if (difference >> kNameShift == 0 && difference >> kLineBits != 0)
        return std::minmax<uint64_t>(last->tag & kLineMask, next->tag & kLineMask);
    }
    return std::nullopt;
  }

 private:
  // From the top, a record has 80 bits of a hash of the number, its zeros, and its line.
  static constexpr unsigned kLineBits = 40;
  static constexpr unsigned kNameShift = kLineBits + 8;
  static constexpr uint64_t kLineMask = (uint64_t{1} << kLineBits) - 1;
  static constexpr uint64_t kMemoryBytes = uint64_t{8} << 20;

  crypto::Sha256 hash_{"halftree padded number"};
  psi::EntrySorter sorter_;
  bool is_padded_ = false;
};

}  // namespace halftree::jobs
