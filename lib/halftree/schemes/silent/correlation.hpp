// The correlations that silent extension makes. The sender has Delta and keys, the receiver values
// and MACs, and mac = key + value * Delta.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>

#include "halftree/blocks/ot/base_vole.hpp"
#include "halftree/core/arith/prime_field.hpp"
#include "halftree/core/base/declassify.hpp"
#include "halftree/core/kernel/wide_gf.hpp"

namespace halftree::silent {

/// The values of these three are those in files, where a wide COT is `cot` with its level.
///@{
enum class Type : uint8_t { cot = 0, gf128 = 1, p61 = 2, gold384 = 3, bls_fr = 4, cot192, cot256 };
enum class Role : uint8_t { sender = 0, receiver = 1 };
enum class Security : uint8_t { malicious = 0, semi_honest = 1 };
///@}

constexpr bool is_cot(Type type) { return type == Type::cot || type >= Type::cot192; }
constexpr unsigned level_of(Type type) {
  return type == Type::cot192 ? 192 : type == Type::cot256 ? 256 : 128;
}
constexpr Type cot_at(unsigned level) {
  return level == 192 ? Type::cot192 : level == 256 ? Type::cot256 : Type::cot;
}

inline constexpr uint64_t kMaxCount = uint64_t{1} << 40;

/// In place of a count: as many as are pulled, up to kMaxCount.
inline constexpr uint64_t kOpenEnded = 0;

/// Correlated OT. Values are bits, each the lsb of its MAC, as in ot/extension.hpp.
template <AnyNode N>
struct CotOf {
  using Node = N;                    ///< Of the trees.
  using Field = kernel::GfOf<Node>;  ///< Of Delta, the trees' leaves and the check.
  using Word = Node;                 ///< What LPN adds.
  using Key = Node;
  using Received = Node;
  static constexpr bool kIsCot = true;
  static constexpr bool kIsPrime = false;
  static constexpr bool kOnPcggm = WideNode<Node>;  ///< Or else on cGGM.
};

using Cot = CotOf<Block>;

template <class F>
struct Vole {
  using Node = Block;
  using Field = F;
  using Word = F;
  using Key = F;
  using Received = ot::Authenticated<F>;
  static constexpr bool kIsCot = false;
  static constexpr bool kIsPrime = !std::same_as<F, kernel::Gf128>;
  static constexpr bool kOnPcggm = kIsPrime;
};

/// One party's view of a correlation.
template <class Kind, Role kRole>
struct Side : Kind {
  static constexpr bool kIsSender = kRole == Role::sender;
  using Share = std::conditional_t<kIsSender, typename Kind::Key, typename Kind::Received>;
};

/// Calls `action` with the Side, an empty value whose type says all.
template <class Action>
decltype(auto) visit_side(Type type, Role role, Action&& action) {
  const auto with = [&]<class Kind>(Kind) -> decltype(auto) {
    if (role == Role::sender) return action(Side<Kind, Role::sender>{});
    return action(Side<Kind, Role::receiver>{});
  };
  if (type == Type::cot) return with(Cot{});
  if (type == Type::cot192) return with(CotOf<Block192>{});
  if (type == Type::cot256) return with(CotOf<Block256>{});
  if (type == Type::gf128) return with(Vole<kernel::Gf128>{});
  if (type == Type::p61) return with(Vole<arith::P61>{});
  if (type == Type::gold384) return with(Vole<arith::Gold384>{});
  return with(Vole<arith::BlsFr>{});
}

/// The field's name, as `field` has it.
constexpr std::string_view field_name(Type type) {
  if (type == Type::p61) return "p61";
  if (type == Type::gold384) return "gold384";
  return type == Type::bls_fr ? "bls-fr" : "gf128";
}

/// Shares as the words that they are made of.
template <class Word, class Share>
auto words_of(std::span<Share> shares) {
  using Viewed = std::conditional_t<std::is_const_v<Share>, const Word, Word>;
  return std::span(reinterpret_cast<Viewed*>(shares.data()), shares.size_bytes() / sizeof(Word));
}

/// As many COTs as the field has bits, as one correlation over it. A sender's value is zero.
template <class Field, AnyNode Node>
ot::Authenticated<Field> packed_cots(std::span<const Node> shares) {
  expects(shares.size() == Field::kBits, "each bit of an element has a COT");
  ot::Authenticated<Field> packed{};
  for (const Node& share : shares) {
    packed = {packed.value.shifted() + Field{small_node<Node>(share.lsb())},
              packed.mac.shifted() + Field{share}};
  }
  return packed;
}

/// For what is read from files. These throw BadInput.
///@{
template <class Side>
void require_valid_delta(const typename Side::Field& delta) {
  bool is_valid = delta.is_canonical();
  if constexpr (Side::kIsCot) is_valid = delta.bits.lsb() == 1;
  if (!ct::declassified(is_valid)) throw BadInput("its Delta is out of range");
}

template <class Side>
void require_valid_shares(Bytes shares) {
  using Word = typename Side::Word;
  uint64_t invalid = 0;
  for (size_t at = 0; at < shares.size(); at += sizeof(Word)) {
    if constexpr (Side::kIsPrime) invalid |= uint64_t{!load<Word>(&shares[at]).is_canonical()};
    if constexpr (Side::kIsCot && Side::kIsSender) invalid |= shares[at] & 1;
  }
  if (ct::declassified(invalid != 0)) throw BadInput("it holds a number out of range");
}
///@}

}  // namespace halftree::silent
