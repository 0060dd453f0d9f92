#include "halftree/core/crypto/ml_kem_ring.hpp"

#include <array>

#include "halftree/core/base/constant_time.hpp"
#include "halftree/core/base/secret.hpp"

// Masks come from a `one` that the optimiser cannot see through. So they cannot become branches,
// and the loops still vectorise, which ct::mask in their bodies would prevent.

namespace halftree::crypto::ring {
namespace {

using Polynomial = std::array<uint16_t, kCoefficients>;

size_t polynomials_in(Bytes vector) {
  expects(vector.size() % kPolynomialBytes == 0, "a vector is whole polynomials");
  return vector.size() / kPolynomialBytes;
}

/// Four coefficients fill six bytes.
void decode(Bytes vector, size_t index, Polynomial& polynomial) {
  const uint8_t* from = &vector[index * kPolynomialBytes];
  for (size_t i = 0; i < kCoefficients; i += 4, from += 6) {
    const uint64_t word = load<uint32_t>(from) | uint64_t{load<uint16_t>(from + 4)} << 32;
    for (size_t j = 0; j < 4; ++j) polynomial[i + j] = word >> 12 * j & 0xfff;
  }
}

void encode(const Polynomial& polynomial, MutableBytes vector, size_t index) {
  uint8_t* to = &vector[index * kPolynomialBytes];
  for (size_t i = 0; i < kCoefficients; i += 4, to += 6) {
    uint64_t word = 0;
    for (size_t j = 0; j < 4; ++j) word |= uint64_t{polynomial[i + j]} << 12 * j;
    store(to, static_cast<uint32_t>(word));
    store(to + 4, static_cast<uint16_t>(word >> 32));
  }
}

/// Replaces each coefficient a by operation(a, b) mod q, where the operation gives -q to q - 1.
template <class Operation>
void combine(MutableBytes vector, Bytes other, Operation operation) {
  expects(vector.size() == other.size(), "vectors have one size");
  const auto one = ct::opaque<uint16_t>(1);
  Secret<Polynomial> a;
  Secret<Polynomial> b;
  for (size_t index = 0; index < polynomials_in(vector); ++index) {
    decode(vector, index, *a);
    decode(other, index, *b);
    for (size_t i = 0; i < kCoefficients; ++i) {
      const auto value = static_cast<uint16_t>(operation((*a)[i], (*b)[i]));
      (*a)[i] = static_cast<uint16_t>(value + (kModulus & -(value >> 15 & one)));
    }
    encode(*a, vector, index);
  }
}

constexpr size_t kCandidates = kUniformBytes / 2;
constexpr unsigned kDistanceBits = 7;
static_assert(kCandidates - kCoefficients < 1U << kDistanceBits);

/// Candidates on their way to the front. An empty place is zero in both rows, as are those past the
/// end.
struct Queue {
  using Row = std::array<uint16_t, kCandidates + (1U << (kDistanceBits - 1))>;
  Row candidate;
  Row distance;  ///< How many were rejected before this one.
};

void enqueue_accepted(const uint8_t* uniform, Queue& queue) {
  constexpr uint32_t kThreshold = 0x10000 % kModulus;
  const auto one = ct::opaque<uint32_t>(1);
  uint32_t distance = 0;
  for (size_t i = 0; i < kCandidates; ++i) {
    const uint32_t candidate = load<uint16_t>(uniform + 2 * i);
    const uint32_t rejected = ((candidate * kModulus & 0xffff) - kThreshold) >> 31 & one;
    queue.candidate[i] = static_cast<uint16_t>(candidate & (rejected - 1));
    queue.distance[i] = static_cast<uint16_t>(distance & (rejected - 1));
    distance += rejected;
  }
}

/// Moves each candidate forward by its distance, a power of two at a time. Two never meet, because
/// the lowest bit goes first and distances differ by less than places do.
template <unsigned kBit = 0>
void close_gaps(Queue& queue) {
  constexpr size_t kStep = size_t{1} << kBit;
  const auto step = ct::opaque<uint16_t>(kStep);
  for (size_t i = 0; i < kCandidates; ++i) {
    const auto stays = static_cast<uint16_t>(((queue.distance[i] & step) >> kBit) - 1);
    const auto comes = static_cast<uint16_t>(-((queue.distance[i + kStep] & step) >> kBit));
    queue.candidate[i] = (queue.candidate[i] & stays) | (queue.candidate[i + kStep] & comes);
    queue.distance[i] = (queue.distance[i] & stays) | (queue.distance[i + kStep] & comes);
  }
  if constexpr (kBit + 1 < kDistanceBits) close_gaps<kBit + 1>(queue);
}

}  // namespace

bool is_canonical(Bytes vector) {
  Polynomial polynomial;
  uint16_t signs = 0;
  for (size_t index = 0; index < polynomials_in(vector); ++index) {
    decode(vector, index, polynomial);
    for (const uint16_t value : polynomial) signs |= static_cast<uint16_t>(kModulus - 1 - value);
  }
  return signs >> 15 == 0;
}

void add(MutableBytes vector, Bytes other) {
  combine(vector, other, [](int a, int b) { return a + b - kModulus; });
}

void subtract(MutableBytes vector, Bytes other) {
  combine(vector, other, [](int a, int b) { return a - b; });
}

void sample(Bytes uniform, MutableBytes vector) {
  expects(uniform.size() == polynomials_in(vector) * kUniformBytes, "a sample has its size");
  Secret<Queue> queue;
  Secret<Polynomial> polynomial;
  for (size_t index = 0; index < polynomials_in(vector); ++index) {
    enqueue_accepted(&uniform[index * kUniformBytes], *queue);
    close_gaps(*queue);
    for (size_t i = 0; i < kCoefficients; ++i) {
      (*polynomial)[i] = static_cast<uint16_t>(uint32_t{queue->candidate[i]} * kModulus >> 16);
    }
    encode(*polynomial, vector, index);
  }
}

}  // namespace halftree::crypto::ring
