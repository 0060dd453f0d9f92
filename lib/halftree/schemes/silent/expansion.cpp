// A seed's expansion: the last pass of each round again, on the trees that the seed holds.
#include "halftree/core/base/declassify.hpp"
#include "halftree/schemes/silent/rounds.hpp"

namespace halftree::silent {
namespace {

template <class Side>
class Expansion final : public Rounds<Side> {
 public:
  Expansion(file::FramedReader& seed, const Request& request)
      : Rounds<Side>(request.threads),
        seed_(seed),
        level_(level_of(request.type)),
        left_(request.count) {
    expects(request.count != kOpenEnded, "a seed has a count");
    if constexpr (Side::kIsSender) {
      *this->delta_ = seed_.read<typename Side::Field>();
      require_valid_delta<Side>(*this->delta_);
    }
    const auto form = seed_.read<uint8_t>();
    if (form > 1) throw BadInput("it is laid out in a way that no seed is");
    has_rounds_ = form == 1;
  }

  void read_all() {
    while (left_ > 0) advance();
  }

 private:
  using Share = typename Side::Share;

  void advance() override {
    left_ -= has_rounds_ ? next_round() : next_shares();
    if (left_ == 0) seed_.finish();
  }

  SecretVector<Share> read_shares(size_t count) {
    SecretVector<Share> shares = seed_.read_vector<Share>(count);
    require_valid_shares<Side>(bytes_of(std::span(shares)));
    return shares;
  }

  uint64_t next_shares() {
    this->hold(read_shares(std::min<uint64_t>(left_, 4096)));
    return this->unused_.size();
  }

  uint64_t next_round() {
    const Round round = read_round(seed_, level_);
    const auto keys = seed_.read<RoundKeys>();
    if (trees_.empty()) this->next_secret_ = read_shares(round.secret());
    if (round.outputs > left_ || this->next_secret_.size() != round.secret()) {
      throw BadInput("its rounds do not fit together");
    }
    trees_.clear();
    while (trees_.size() < round.trees()) read_tree(trees_.emplace_back(), round.set.depth);
    this->start_round(round, trees_, keys, nullptr);
    return round.outputs;
  }

  void read_tree(Tree<Side>& tree, unsigned depth) {
    for_each_field<Side>(tree, depth, [&]<class T>(T& field) { field = seed_.read<T>(); });
    if constexpr (!Side::kIsSender) {
      const std::array verdicts = {tree.alpha >> depth == 0, tree.last_sum.is_canonical(),
                                   tree.value.is_canonical(), tree.mac.is_canonical()};
      if (ct::declassified(verdicts) != std::array{true, true, true, true})
        throw BadInput("one of its trees holds a number out of range");
    }
  }

  file::FramedReader& seed_;
  unsigned level_;
  uint64_t left_;  // Those that are not yet read.
  bool has_rounds_ = false;
  SecretVector<Tree<Side>> trees_;  // Empty before the first round.
};

}  // namespace

Stream::Stream(file::FramedReader& seed, const Request& request)
    : Stream(request, visit_side(request.type, request.role,
                                 [&]<class Side>(Side) -> std::unique_ptr<Source> {
                                   return std::make_unique<Expansion<Side>>(seed, request);
                                 })) {}

void check_seed(file::FramedReader& seed, const Request& request) {
  visit_side(request.type, request.role,
             [&]<class Side>(Side) { Expansion<Side>(seed, request).read_all(); });
}

}  // namespace halftree::silent
