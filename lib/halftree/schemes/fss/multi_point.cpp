#include <algorithm>
#include <numeric>

#include "halftree/core/base/bits.hpp"
#include "halftree/core/crypto/hash.hpp"
#include "halftree/schemes/fss/multi_schemes.hpp"

namespace halftree::fss {

using Family = arith::Group::Family;

void MultiFunction::append(Index alpha, Bytes beta) {
  if (alpha > last_index(shape_.bits()) || beta.size() != shape_.group().bytes() ||
      !shape_.group().contains(beta)) {
    throw BadInput("a point or its value is out of range");
  }
  alphas_.push_back(alpha);
  betas_.append(beta);
}

void MultiFunction::add_point(Index alpha, Bytes beta) {
  expects(!shape_.is_comparison(), "a function has points or intervals");
  append(alpha, beta);
  ++size_;
}

// A step up at the low end, and unless the domain ends first, one down after the high end.
void MultiFunction::add_interval(Index low, Index high, Bytes beta) {
  expects(shape_.is_comparison(), "a function has points or intervals");
  if (low > high || high > last_index(shape_.bits()))
    throw BadInput("LOW is above HIGH, or HIGH is out of range");
  append(low, beta);
  if (high < last_index(shape_.bits())) {
    alphas_.push_back(high + 1);
    shape_.group().subtract(betas_.extend(beta.size()), beta);
  }
  ++size_;
}

MultiFunction::Sorted MultiFunction::sorted_vartime() const {
  const size_t size = shape_.group().bytes();
  SecretVector<size_t> order(alphas_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return alphas_[i]; });
  Sorted sorted;
  const auto start_point = [&](Index alpha) {
    sorted.alphas.push_back(alpha);
    sorted.betas.extend(size);
  };
  for (const size_t i : order) {
    if (sorted.alphas.empty() || sorted.alphas.back() != alphas_[i]) start_point(alphas_[i]);
    shape_.group().add(MutableBytes(sorted.betas).last(size),
                       Bytes(betas_).subspan(i * size, size));
  }
  if (order.empty()) start_point(0);
  return sorted;
}

std::array<MultiKey, 2> deal_vartime(const MultiShape& shape, const MultiFunction& function,
                                     crypto::Random& random) {
  expects(function.shape() == shape.single() && function.size() <= shape.most(),
          "a function fits its keys");
  const MultiFunction::Sorted sorted = function.sorted_vartime();
  std::array keys = {MultiKey::blank(shape, 0), MultiKey::blank(shape, 1)};
  const auto attempt = shape.scheme() == Scheme::sum          ? deal_sum
                       : shape.scheme() == Scheme::batch_code ? deal_batch_code
                                                              : deal_tree;
  do {
    keys[0].hash_key = keys[1].hash_key = random.draw<Block>();
  } while (!attempt({shape, sorted, random, keys}));
  return keys;
}

std::unique_ptr<MultiEvaluator> MultiEvaluator::make(const MultiShape& shape) {
  if (shape.scheme() == Scheme::sum) return sum_evaluator(shape);
  return shape.scheme() == Scheme::batch_code ? batch_code_evaluator(shape) : tree_evaluator(shape);
}

Dealing::Leaves Dealing::leaves() const {
  const arith::Group& group = shape.group();
  const size_t slots = shape.single().slots();
  Leaves leaves;
  SecretBytes height(shape.leaf_bytes());  // For intervals: the steps so far, in every slot.
  SecretBytes repeated(shape.leaf_bytes());
  for (size_t i = 0; i < function.alphas.size(); ++i) {
    const Index place = high_bits(function.alphas[i], shape.single().slot_bits());
    if (leaves.places.empty() || leaves.places.back() != place) {
      leaves.places.push_back(place);
      leaves.rows.append(height);
    }
    const size_t slot = static_cast<size_t>(function.alphas[i]) % slots;
    group.repeat(Bytes(function.betas).subspan(i * group.bytes(), group.bytes()), slots,
                 repeated.data());
    group.add(MutableBytes(leaves.rows).last(height.size()), slot, repeated, 0,
              shape.has_intervals() ? slots - slot : 1);
    if (shape.has_intervals()) group.add(height, repeated);
  }
  return leaves;
}

crypto::Aes public_cipher(const Block& hash_key, uint32_t number) {
  return crypto::Aes(
      crypto::block_of(crypto::Sha256("halftree DMPF").write(hash_key).write(number).finish()));
}

MutableBytes sum_selected(const arith::Group& group, kernel::Selection job, SecretBytes& sums) {
  const MutableBytes found =
      sums.room(job.count * job.row_bytes + MultiKey::kOverrun).first(job.count * job.row_bytes);
  if (group.family() == Family::modular ||
      (group.family() == Family::ring && group.bits() == 128)) {
    group.visit([&]<class Words>(const Words words) {
      using Word = typename Words::Word;
      for (size_t i = 0; i < job.count; ++i) {
        const uint8_t* const first =
            job.table + (job.starts != nullptr ? job.starts[i] * job.stride : 0);
        const uint8_t* const bits = job.bits + i * job.bits_stride;
        for (size_t at = 0; at < job.row_bytes; at += sizeof(Word)) {
          Word sum = 0;
          for (size_t row = 0; row < job.rows; ++row) {
            const auto mask = ct::widen<Word>(ct::mask(bits[row / 8] >> row % 8 & 1));
            sum = words.add(sum, load<Word>(first + row * job.stride + at) & mask);
          }
          store(&found[i * job.row_bytes + at], sum);
        }
      }
    });
    return found;
  }
  job.addition = addition_in(group);
  job.sums = found.data();
  kernel::active().sum_selected(job);
  return found;
}

void make_correction(const arith::Group& group, Bytes row0, Bytes row1, uint64_t first_adds,
                     MutableBytes target) {
  group.subtract(target, row0);
  group.add(target, row1);
  if (group.is_binary()) return;
  std::array<int8_t, 128> factors{};
  factors.fill(static_cast<int8_t>(2 * first_adds - 1));
  group.scale(target, std::span(factors).first(target.size() / group.bytes()));
}

void copy_slots(const MultiShape& shape, Index leaf, Bytes rows, Index first, size_t count,
                MutableBytes shares) {
  const size_t bits = shape.group().bits();
  const Index start = leaf << shape.single().slot_bits();
  const auto skipped = static_cast<size_t>(std::max(start, first) - start);
  const auto place = static_cast<size_t>(std::max(start, first) - first);
  const size_t slots = rows.size() / shape.leaf_bytes() * shape.single().slots();
  copy_bits(shares.data(), place * bits, rows.data(), skipped * bits,
            std::min(slots - skipped, count - place) * bits);
}

}  // namespace halftree::fss
