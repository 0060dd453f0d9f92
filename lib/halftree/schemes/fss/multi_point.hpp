// Distributed multi-point and multi-interval functions, in every scheme of multi_shape.hpp.
//
// Either key alone hides the function, and shows its shape. Nothing lets an evaluator check that a
// dealer was honest. Evaluation is constant time in the key, and its points are public. Dealing
// sorts and places the secret points, and is not.
#pragma once

#include <array>
#include <memory>

#include "halftree/core/crypto/random.hpp"
#include "halftree/schemes/fss/multi_shape.hpp"

namespace halftree::fss {

/// A sum of points, or of intervals. They come in any order, and may repeat or overlap.
class MultiFunction {
 public:
  /// `function` is as for MultiShape.
  MultiFunction(Function function, unsigned bits, const arith::Group& group)
      : shape_(function, Layout::wide, bits, group) {}

  /// These throw BadInput at what is out of range. An interval includes both ends.
  ///@{
  void add_point(Index alpha, Bytes beta);
  void add_interval(Index low, Index high, Bytes beta);
  ///@}

  const Shape& shape() const { return shape_; }
  /// The points or intervals that were added.
  size_t size() const { return size_; }

  /// Distinct points in ascending order, with an element for each. An interval function is the sum
  /// of those up to and including x. There is always one, if only for zero.
  struct Sorted {
    SecretVector<Index> alphas;
    SecretBytes betas;
  };
  Sorted sorted_vartime() const;

 private:
  void append(Index alpha, Bytes beta);

  Shape shape_;
  size_t size_ = 0;
  SecretVector<Index> alphas_;
  SecretBytes betas_;
};

/// The function must fit the shape. If a cuckoo table or an OKVS fails, which has chance 2^-40, it
/// starts again, so a key is never wrong.
std::array<MultiKey, 2> deal_vartime(const MultiShape& shape, const MultiFunction& function,
                                     crypto::Random& random);

/// Each call writes one vector of the group, which must fill `shares` exactly. The
/// points are in the domain. It keeps its buffers between calls; give each thread its own.
class MultiEvaluator {
 public:
  static std::unique_ptr<MultiEvaluator> make(const MultiShape& shape);

  explicit MultiEvaluator(MultiShape shape) : shape_(std::move(shape)) {}
  MultiEvaluator(const MultiEvaluator&) = delete;
  MultiEvaluator& operator=(const MultiEvaluator&) = delete;
  virtual ~MultiEvaluator() = default;

  const MultiShape& shape() const { return shape_; }

  virtual void range(const MultiKey& key, Index first, size_t count, MutableBytes shares) = 0;
  virtual void points(const MultiKey& key, std::span<const Index> points, MutableBytes shares) = 0;

 private:
  MultiShape shape_;
};

}  // namespace halftree::fss
