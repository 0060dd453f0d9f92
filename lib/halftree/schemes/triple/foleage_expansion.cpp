// PCG.Expand. As a_i * a_j = a_j * a_i, the two products of a pair share one transform.
#include "halftree/core/base/constant_time.hpp"
#include "halftree/core/base/declassify.hpp"
#include "halftree/core/base/pipeline.hpp"
#include "halftree/schemes/fss/multi_point.hpp"
#include "halftree/schemes/triple/foleage.hpp"

namespace halftree::triple {
namespace {

// Each holds a polynomial of up to 11 MiB.
constexpr unsigned kMostThreads = 16;
constexpr size_t kTileRows = 81;

struct Instance {
  Block public_key;
  SecretVector<Term> noise;
  std::vector<fss::MultiKey> keys;

  static Instance read(file::FramedReader& seed, const Foleage& ring, unsigned party,
                       uint16_t version) {
    Instance instance{seed.read<Block>(),
                      seed.read_vector<Term>(size_t{ring.polynomials} * ring.weight)};
    uint64_t outside = 0;
    for (const Term& term : instance.noise)
      outside |= (Term::limit(ring) - 1ULL - term.number) >> 63;
    if (ct::declassified(outside != 0)) throw BadInput("its noise is out of range");
    const fss::MultiShape shape = ring.key_shape(version);
    while (instance.keys.size() < ring.keys()) {
      fss::MultiKey& key = instance.keys.emplace_back(fss::MultiKey::blank(shape, party));
      key.hash_key = seed.read<Block>();
      seed.fill(MutableBytes(key.storage).first(shape.key_bytes()));
    }
    return instance;
  }
};

// Where a lane holds zero, it takes that of `spare`, or failing that, 1. That leaves it uniform
// with a chance of 15/16, and makes no pattern in the rows noticeably likelier.
void fill_zeros(F4Row& row, const F4Row spare) {
  for (size_t i = 0; i < sizeof row.low; ++i) {
    const auto zero = static_cast<uint8_t>(~(row.low[i] | row.high[i]));
    row.low[i] |= zero & (spare.low[i] | ~spare.high[i]);
    row.high[i] |= zero & spare.high[i];
  }
}

// The jobs are the pairs i <= j, and then j = c for the party's own polynomial i.
struct Expansion {
  const Foleage& ring;
  uint16_t seed_version;
  Instance instance{};
  size_t i = 0;
  size_t j = 0;
  SecretVector<F4Row> factor{};   // x.
  SecretVector<F4Row> product{};  // This party's share of x * y.
};

class ExpansionWorker final : public Worker {
 public:
  explicit ExpansionWorker(Expansion& shared)
      : shared_(shared),
        ring_(shared.ring),
        evaluator_(fss::MultiEvaluator::make(ring_.key_shape(shared.seed_version))),
        group_(evaluator_->shape().group()) {}

  bool claim() override {
    i_ = shared_.i;
    j_ = shared_.j++;
    if (j_ == ring_.polynomials) shared_.j = ++shared_.i;
    return i_ < ring_.polynomials;
  }

  void work() override {
    const bool is_own = j_ == ring_.polynomials;
    const std::span<F4Row> rows = rows_.room(ring_.rows());
    for (size_t block = 0; block < ring_.weight; ++block) {
      const std::span<F4Row> some = rows.subspan(block * ring_.block_rows(), ring_.block_rows());
      is_own ? place_term(block, some) : evaluate_keys(block, some);
    }
    kernel::active().f4_transform(rows.data(), rows.size());

    const crypto::Aes cipher(shared_.instance.public_key);
    for (size_t first = 0; first < rows.size(); first += kTileRows) {
      for (const size_t number : {i_, is_own ? 0 : j_}) {
        if (number == 0) continue;
        kernel::active().f4_multiply(&rows[first], public_tile(cipher, number, first), kTileRows);
      }
    }
  }

  void commit() override {
    SecretVector<F4Row>& sum = j_ == ring_.polynomials ? shared_.factor : shared_.product;
    group_.add(mutable_bytes_of(std::span(sum)), bytes_of(std::span(rows_)));
  }

 private:
  // The rows of a_number from `first` on.
  const F4Row* public_tile(const crypto::Aes& cipher, size_t number, size_t first) {
    const std::span<F4Row> rows = scratch_.room(2 * kTileRows);
    const auto draw = [&](size_t attempt) {
      cipher.encrypt_counters(first * sizeof(F4Row) / sizeof(Block),
                              silent::words_of<Block>(rows.subspan(attempt * kTileRows, kTileRows)),
                              {0, number + (attempt << 32)});
    };
    draw(0);
    if (shared_.seed_version == 1) return rows.data();
    draw(1);
    for (size_t r = 0; r < kTileRows; ++r) fill_zeros(rows[r], rows[kTileRows + r]);
    return rows.data();
  }

  void place_term(size_t block, std::span<F4Row> rows) const {
    const Term term = shared_.instance.noise[i_ * ring_.weight + block];
    const Secret lanes(term.lanes());
    const std::span<const Block> from = silent::words_of<Block>(std::span(&*lanes, 1));
    Block* to = silent::words_of<Block>(rows).data();
    for (size_t row = 0; row < rows.size(); ++row) {
      const uint64_t here = ct::equal(row, term.row());
      for (const Block& block_of_lanes : from) *to++ = block_of_lanes & here;
    }
  }

  void evaluate_keys(size_t block, std::span<F4Row> rows) {
    const auto evaluate = [&](size_t first, size_t second, std::span<F4Row> shares) {
      const size_t key = (first * ring_.polynomials + second) * ring_.weight + block;
      evaluator_->range(shared_.instance.keys[key], 0, shares.size(), mutable_bytes_of(shares));
    };
    evaluate(i_, j_, rows);
    if (i_ == j_) return;
    evaluate(j_, i_, scratch_.room(rows.size()));
    group_.add(mutable_bytes_of(rows), bytes_of(scratch_.room(rows.size())));
  }

  Expansion& shared_;
  const Foleage& ring_;
  std::unique_ptr<fss::MultiEvaluator> evaluator_;
  arith::Group group_;
  size_t i_ = 0;
  size_t j_ = 0;
  SecretVector<F4Row> rows_, scratch_;
};

// Party 0's a meets party 1's b in the low halves, and its b meets the other's a in the high.
void emit(Expansion& expansion, unsigned party, uint64_t count, const silent::TripleSink& sink) {
  for (size_t row = 0; row * kLanes < count; ++row) {
    const F4Row& x = expansion.factor[row];
    F4Row& z = expansion.product[row];
    for (size_t i = 0; i < sizeof z.low; ++i) z.low[i] ^= x.low[i] & x.high[i];
    sink({{party == 0 ? x.low : x.high, party == 0 ? x.high : x.low, z.low},
          std::min<size_t>(kLanes, count - row * kLanes)});
  }
}

}  // namespace

void expand_foleage(file::FramedReader& seed, const Foleage& ring, unsigned party, uint64_t count,
                    unsigned threads, const silent::TripleSink& sink, uint16_t seed_version) {
  ring.require_valid();
  Expansion expansion{ring, seed_version};
  for (uint64_t made = 0; made < count; made += ring.triples()) {
    expansion.instance = Instance::read(seed, ring, party, seed_version);
    if (!sink) continue;
    expansion.i = expansion.j = 0;
    expansion.factor.assign(ring.rows(), {});
    expansion.product.assign(ring.rows(), {});
    run_pipeline(std::min(threads, kMostThreads),
                 [&] { return std::make_unique<ExpansionWorker>(expansion); });
    emit(expansion, party, std::min(ring.triples(), count - made), sink);
  }
  seed.finish();
}

}  // namespace halftree::triple
