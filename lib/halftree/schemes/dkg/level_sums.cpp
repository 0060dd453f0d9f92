#include "halftree/schemes/dkg/level_sums.hpp"

#include <algorithm>

#include "halftree/core/base/pipeline.hpp"

namespace halftree::dkg {
namespace {

constexpr unsigned kJobBits = 15;
constexpr unsigned kMostPieceBits = 8;

// A piece is one key's level, or as much of it as makes a job.
struct Pieces {
  const Setting& setting;
  size_t keys;
  const std::vector<Rows*>& totals;
  unsigned node_bits;
  unsigned key_shift;
  uint64_t next = 0;

  uint64_t count() const { return uint64_t{keys} << key_shift; }
  uint64_t per_job() const { return uint64_t{1} << std::min(kJobBits - node_bits, kMostPieceBits); }
  size_t key_bytes(size_t total) const { return totals[total]->bytes().size() / keys; }
};

class SumWorker final : public Worker {
 public:
  SumWorker(Pieces& pieces, std::unique_ptr<Summer> summer)
      : pieces_(pieces), summer_(std::move(summer)), sums_(pieces.totals.size()) {}

  bool claim() override {
    first_ = pieces_.next;
    count_ = std::min(pieces_.per_job(), pieces_.count() - first_);
    pieces_.next += count_;
    return count_ > 0;
  }

  void work() override {
    std::vector<MutableBytes> rows(sums_.size());
    for (size_t j = 0; j < sums_.size(); ++j) sums_[j].assign(count_ * pieces_.key_bytes(j), 0);
    for (size_t i = 0; i < count_; ++i) {
      for (size_t j = 0; j < sums_.size(); ++j)
        rows[j] = MutableBytes(sums_[j]).subspan(i * pieces_.key_bytes(j), pieces_.key_bytes(j));
      const uint64_t key = (first_ + i) >> pieces_.key_shift;
      const Index node = Index{first_ + i - (key << pieces_.key_shift)} << pieces_.node_bits;
      summer_->add(key, node, node + (Index{1} << pieces_.node_bits) - 1, rows);
    }
  }

  // A job has part of one key, or else whole keys.
  void commit() override {
    for (size_t j = 0; j < sums_.size(); ++j) {
      Rows& total = *pieces_.totals[j];
      const size_t offset = (first_ >> pieces_.key_shift) * pieces_.key_bytes(j);
      total.group().add(total.bytes().subspan(offset, sums_[j].size()), sums_[j]);
    }
    pieces_.setting.progress(count_ << pieces_.node_bits);
  }

 private:
  Pieces& pieces_;
  std::unique_ptr<Summer> summer_;
  std::vector<SecretBytes> sums_;
  uint64_t first_ = 0;
  uint64_t count_ = 0;
};

}  // namespace

void sum_level(const Setting& setting, size_t keys, unsigned level,
               const std::vector<Rows*>& totals,
               const std::function<std::unique_ptr<Summer>()>& make_summer) {
  const unsigned node_bits = std::min(level, kJobBits);
  Pieces pieces{setting, keys, totals, node_bits, level - node_bits};
  const uint64_t jobs = ceil_div(pieces.count(), pieces.per_job());
  run_pipeline(static_cast<unsigned>(std::clamp<uint64_t>(jobs, 1, setting.threads)),
               [&] { return std::make_unique<SumWorker>(pieces, make_summer()); });
}

}  // namespace halftree::dkg
