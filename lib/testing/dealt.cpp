#include "testing/dealt.hpp"

#include "halftree/schemes/fss/dealer.hpp"
#include "testing/plain.hpp"

namespace halftree::testing {

std::vector<fss::Shape> shapes_of(const arith::Group& group, unsigned bits) {
  std::vector<fss::Shape> shapes;
  for (const auto function : {fss::Function::point, fss::Function::comparison}) {
    for (const auto layout : {fss::Layout::wide, fss::Layout::narrow}) {
      shapes.emplace_back(function, layout, bits, group);
    }
  }
  return shapes;
}

std::vector<fss::Shape> sample_shapes(unsigned bits) {
  std::vector<fss::Shape> shapes;
  for (const arith::Group& group : plain::sample_groups()) {
    std::ranges::copy(shapes_of(group, bits), std::back_inserter(shapes));
  }
  return shapes;
}

std::string describe(const fss::Shape& shape) {
  return concat(shape.layout() == fss::Layout::wide ? "wide " : "narrow ",
                shape.is_comparison() ? "DCF" : "DPF", " from ", shape.bits(), " bits to ",
                shape.group().name());
}

Dealt::Dealt(const fss::Shape& key_shape, Points all_alphas, Buffer all_betas, SeededRandom& random)
    : shape(key_shape), alphas(std::move(all_alphas)), betas(std::move(all_betas)) {
  halves.fill(Buffer(alphas.size() * shape.key_bytes()));
  fss::Dealer(shape).generate(alphas, betas, random, halves[0], halves[1]);
}

Dealt::Dealt(const fss::Shape& key_shape, const Points& all_alphas, SeededRandom& random)
    : Dealt(key_shape, all_alphas,
            key_shape.group().bits() == 1 ? Buffer(all_alphas.size(), 1)
                                          : random.elements(key_shape.group(), all_alphas.size()),
            random) {}

Bytes Dealt::beta(size_t i) const {
  return Bytes(betas).subspan(i * shape.group().bytes(), shape.group().bytes());
}

Bytes Dealt::value(size_t i, Index x) const {
  static constexpr std::array<uint8_t, arith::Group::kMaxBytes> kZero{};
  const bool is_beta = shape.is_comparison() ? x < alphas[i] : x == alphas[i];
  return is_beta ? beta(i) : Bytes(kZero).first(shape.group().bytes());
}

Buffer Dealt::values(const Points& points) const {
  Buffer row;
  for (size_t i = 0; i < alphas.size(); ++i) {
    for (const Index x : points) append(row, value(i, x));
  }
  return plain::pack(shape.group(), row);
}

}  // namespace halftree::testing
