#include "halftree/schemes/fss/shape.hpp"

#include "halftree/core/base/declassify.hpp"

namespace halftree::fss {
namespace {

// A wide leaf has as many slots as eight blocks can pad. This is part of the file format.
constexpr size_t kLeafPadBits = 1024;

}  // namespace

Shape::Shape(Function function, Layout layout, unsigned bits, arith::Group group, uint16_t version)
    : function_(function), layout_(layout), bits_(bits), group_(group), version_(version) {
  if (bits < 1 || bits > kMaxDomainBits) throw BadInput("a domain has 1 to 128 bits");
  while (layout == Layout::wide && slot_bits_ < bits &&
         2 * slots() * group.pad_bits() <= kLeafPadBits) {
    ++slot_bits_;
  }
  key_bytes_ = value_offset(is_comparison() ? depth() : 0) + (is_salted() ? sizeof(Block) : 0);
}

void require_points(const Shape& shape, std::span<const Index> alphas, Bytes betas) {
  expects(betas.size() == alphas.size() * shape.group().bytes(), "each alpha has a beta");
  Index all_alphas = 0;
  for (const Index alpha : alphas) all_alphas |= alpha;
  if (high_bits(all_alphas, shape.bits()) != 0) throw BadInput("an alpha is outside the domain");
  if (!ct::declassified(shape.group().contains(betas)))
    throw BadInput("a beta is outside the group");
}

}  // namespace halftree::fss
