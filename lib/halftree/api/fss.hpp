// Function secret sharing for other programs. This is an installed header: later releases keep all
// that it declares. See halftree-library(7).
//
// Bad arguments, bad files and a bad HALFTREE_BACKEND throw std::runtime_error, with a message that
// holds no secret. An output may then be partly written.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halftree::api {

__extension__ using Point = unsigned __int128;

/// One party's keys. They are wiped when freed. An object belongs to one thread at a time, and one
/// that has been moved from can only be assigned to or destroyed.
class Keys {
 public:
  /// A pair for each alpha, in the wide layout: DPFs that are its beta there and 0 elsewhere, or
  /// DCFs that are its beta below it and 0 from it on. `group` is as for `group`. Each beta is
  /// little-endian, in the group's width; a `bit` has a byte to itself, and a `mod:M` eight.
  ///@{
  static std::array<Keys, 2> generate_dpf(unsigned bits, std::string_view group,
                                          std::span<const Point> alphas,
                                          std::span<const std::uint8_t> betas);
  static std::array<Keys, 2> generate_dcf(unsigned bits, std::string_view group,
                                          std::span<const Point> alphas,
                                          std::span<const std::uint8_t> betas);
  ///@}

  /// From and to the bytes of a binary file of DPF, DCF, DMPF or DMIF keys. Those are secret, and
  /// the caller's to wipe.
  ///@{
  static Keys parse(std::span<const std::uint8_t> file);
  std::vector<std::uint8_t> serialize() const;
  ///@}

  Keys(Keys&&) noexcept;
  Keys& operator=(Keys&&) noexcept;
  ~Keys();

  std::size_t size() const;  ///< The number of keys.
  unsigned party() const;
  unsigned bits() const;
  std::string group() const;

  /// The size of all keys' shares at so many points.
  std::size_t share_bytes(std::size_t points) const;

  /// Writes each key's shares in turn, as `dpf-eval `format` raw` does, so bits are packed
  /// with no gap between keys. `shares` must have share_bytes for the points.
  ///@{
  void evaluate(std::span<const Point> points, std::span<std::uint8_t> shares);
  void evaluate_range(Point first, std::size_t count, std::span<std::uint8_t> shares);
  ///@}

 private:
  struct State;
  explicit Keys(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace halftree::api
