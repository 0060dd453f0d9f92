#include "halftree/schemes/oprf/gold.hpp"

#include "halftree/core/arith/inversion.hpp"
#include "halftree/core/base/secret.hpp"
#include "halftree/core/kernel/dispatch.hpp"

namespace halftree::oprf {
namespace {

constexpr size_t kLanes = 8;
using Lanes = std::span<Field>;

void square(Lanes lanes, unsigned times) {
  kernel::active().square_gold384(lanes[0].limbs.data(), lanes.size(), times);
}

// g is 240 ones, and then 0111 1101 1010 0001.
void chain_to_g(Lanes lanes) {
  Secret<std::array<std::array<Field, kLanes>, 4>> saved;
  enum Slot : uint8_t { kOne, kTwoOnes, kFiveOnes, kLast };
  const auto save = [&](Slot slot) { std::ranges::copy(lanes, (*saved)[slot].begin()); };
  const auto append = [&](unsigned bits, Slot slot) {
    square(lanes, bits);
    for (size_t i = 0; i < lanes.size(); ++i) lanes[i] = lanes[i] * (*saved)[slot][i];
  };
  save(kOne);
  append(1, kOne);
  save(kTwoOnes);
  append(2, kTwoOnes);
  append(1, kOne);
  save(kFiveOnes);
  append(5, kFiveOnes);
  append(5, kFiveOnes);
  for (unsigned ones = 15; ones < 240; ones *= 2) {
    save(kLast);
    append(ones, kLast);
  }
  append(6, kFiveOnes);
  append(3, kTwoOnes);
  append(2, kOne);
  append(5, kOne);
}

void chain_to_mask(Lanes lanes) { square(lanes, kMaskBits); }

// Each squaring also divides by 2^384. A chain thus gives the power times a constant, which is what
// it makes of 1.
template <void (*kChain)(Lanes)>
void raise(std::span<Field> elements) {
  static const Field kCorrection = [] {
    Field constant = Field::one();
    kChain({&constant, 1});
    return inverse(constant);
  }();
  for (size_t first = 0; first < elements.size(); first += kLanes) {
    const Lanes lanes = elements.subspan(first, std::min(kLanes, elements.size() - first));
    kChain(lanes);
    for (Field& lane : lanes) lane = lane * kCorrection;
  }
}

}  // namespace

void raise_to_g(std::span<Field> elements) { raise<chain_to_g>(elements); }
void raise_to_mask(std::span<Field> elements) { raise<chain_to_mask>(elements); }

void evaluate_gold(const Field& key, std::span<Field> elements) {
  for (Field& element : elements) element += key;
  raise_to_g(elements);
}

}  // namespace halftree::oprf
