// A seed's expansion: the last pass of each round again, on the trees that the seed holds.
#include "halftree/base/declassify.hpp"
#include "halftree/silent/extension.hpp"
#include "halftree/silent/seed_format.hpp"
#include "halftree/silent/sweep.hpp"

namespace halftree::silent {
namespace {

template <class Side>
class Expansion {
 public:
  Expansion(file::FramedReader& seed, const Request& request, Outlet* outlet)
      : seed_(seed), request_(request), outlet_(outlet) {}

  void run() {
    if constexpr (Side::kIsSender) {
      const Secret delta(seed_.read<typename Side::Field>());
      require_valid_delta<Side>(*delta);
      if (outlet_ != nullptr) outlet_->put_delta(bytes_in(*delta));
    }
    const auto has_rounds = seed_.read<uint8_t>();
    if (has_rounds > 1) throw BadInput("it is laid out in a way that no seed is");
    for (uint64_t left = request_.count; left > 0;) {
      left -= has_rounds == 1 ? expand_round(left) : copy_shares(left);
    }
    seed_.finish();
  }

 private:
  using Share = typename Side::Share;

  SecretVector<Share> read_shares(size_t count) {
    SecretVector<Share> shares = seed_.read_vector<Share>(count);
    require_valid_shares<Side>(bytes_of(std::span(shares)));
    return shares;
  }

  void release(std::span<const Share> shares) {
    outlet_->put_shares(bytes_of(shares));
    if (request_.progress) request_.progress(shares.size());
  }

  uint64_t copy_shares(uint64_t left) {
    const SecretVector<Share> shares = read_shares(std::min<uint64_t>(left, 4096));
    if (outlet_ != nullptr) release(shares);
    return shares.size();
  }

  uint64_t expand_round(uint64_t left) {
    const Round round = read_round(seed_, level_of(request_.type));
    const auto keys = seed_.read<RoundKeys>();
    if (left == request_.count) secret_ = read_shares(round.secret());
    if (round.outputs > left || secret_.size() != round.secret()) {
      throw BadInput("its rounds do not fit together");
    }
    trees_.clear();
    while (trees_.size() < round.trees()) read_tree(trees_.emplace_back(), round.set.depth);

    const Encoding<Share> encoding{keys.matrix_key,
                                   secret_,
                                   next_secret_.room(round.next_secret),
                                   {},
                                   [&](std::span<const Share> shares) { release(shares); }};
    if (outlet_ != nullptr) {
      Sweep<Side>{round, trees_, keys.hash_key, nullptr, nullptr, &encoding}.run(request_.threads);
    }
    std::swap(secret_, next_secret_);
    secret_.resize(round.next_secret);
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
  const Request& request_;
  Outlet* outlet_;
  SecretVector<Share> secret_, next_secret_;
  SecretVector<Tree<Side>> trees_;
};

}  // namespace

void expand_seed(file::FramedReader& seed, const Request& request, Outlet* outlet) {
  visit_side(request.type, request.role,
             [&]<class Side>(Side) { Expansion<Side>(seed, request, outlet).run(); });
}

}  // namespace halftree::silent
