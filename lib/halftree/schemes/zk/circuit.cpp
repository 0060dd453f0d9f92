#include "halftree/schemes/zk/circuit.hpp"

#include <bit>

#include "halftree/core/base/bits.hpp"
#include "halftree/core/base/secret.hpp"

namespace halftree::zk {

Wire Circuit::multiply(const Wire& a, const Wire& b) {
  const Wire product = commit(a.value * b.value);
  assert_product(std::array{a, b}, product);
  return product;
}

Wire Circuit::square_repeatedly(Wire base, unsigned bits) {
  const auto step = static_cast<unsigned>(std::countr_zero(degree()));
  expects(bits % step == 0, "a power is reached in whole steps");
  for (; bits > 0; bits -= step) {
    const Wire power = commit(squared_repeatedly(base.value, step));
    assert_power(base, power);
    base = power;
  }
  return base;
}

// Commits to its digits from the top. Each is a root of d(d - 1)(d - 2) and so on.
void Circuit::assert_below(const Wire& wire, unsigned bits) {
  expects(bits < Field::kBits, "a bound is below the modulus");
  const unsigned digit_bits = std::min(std::countr_zero(degree()), 4);
  const Wire one = constant(Field::one());
  Wire number{};
  SecretVector<Wire> factors;
  while (bits > 0) {
    const unsigned width = std::min(bits, digit_bits);
    bits -= width;
    Field digit{};
    copy_bits(reinterpret_cast<uint8_t*>(&digit), 0, bytes_in(wire.value).data(), bits, width);
    factors.assign(1, commit(digit));
    while (factors.size() < size_t{1} << width) factors.push_back(factors.back() - one);
    assert_product(factors, {});
    number = number * Field{{factors.size()}} + factors[0];
  }
  assert_equal(number, wire);
}

}  // namespace halftree::zk
