// The one loop of silent extension, for every correlation and both parties. extension.hpp says what
// it withstands.
#pragma once

#include <functional>
#include <utility>

#include "halftree/blocks/ot/equality.hpp"
#include "halftree/schemes/silent/planting.hpp"
#include "halftree/schemes/silent/rounds.hpp"

namespace halftree::silent {

template <class Side>
class Loop final : public Rounds<Side> {
 public:
  using Field = typename Side::Field;
  using Share = typename Side::Share;
  using Trees = std::span<Tree<Side>>;

  /// An epoch whose trees start out zeroed, and need their pads.
  struct Plot {
    const Plan& plan;
    size_t number;
    unsigned depth;
    Trees trees;
    const Field& delta;
    ot::Stock<Share>& bases;
  };

  /// Goes on until the first outputs are checked. `base` is the plan's base correlations, which
  /// have passed their checks. `delta` is the sender's, and the receiver's is ignored.
  Loop(channel::Session& session, const Request& request, Plan plan, const Field& delta,
       SecretVector<Share> base, std::function<void(const Plot&)> plant)
      : Rounds<Side>(request.threads),
        session_(session),
        channel_(session.channel()),
        request_(request),
        plan_(std::move(plan)),
        plant_(std::move(plant)) {
    *delta_ = delta;
    if (plan_.epochs.empty()) {
      accept_base();
      this->hold(std::move(base));
      return;
    }
    const size_t secret = plan_.epochs[0].rounds[0].secret();
    this->next_secret_.append(std::span(base).first(secret));
    base.erase(base.begin(), base.begin() + static_cast<ptrdiff_t>(secret));
    next_bases_ = std::move(base);
    advance();
  }

  /// In place of any pull.
  void write_seed(file::FramedWriter& seed) {
    seed.append(this->delta());
    seed.write(uint8_t{!plan_.epochs.empty()});
    if (plan_.epochs.empty()) {
      seed.append(bytes_of(this->unused_));
      if (request_.progress) request_.progress(request_.count);
      return;
    }
    for (uint64_t done = 0; done < request_.count; done += round_.outputs) {
      if (done > 0) advance();
      this->skip_round();
      write_round(seed, round_, this->round_keys_);
      if (done == 0) seed.append(bytes_of(std::span(this->secret_)));
      for (const Tree<Side>& tree : this->round_trees_) {
        for_each_field<Side>(tree, round_.set.depth, [&](const auto& field) { seed.write(field); });
      }
      if (request_.progress) request_.progress(round_.outputs);
    }
  }

 private:
  using Message = channel::Message;
  using Node = typename Side::Node;
  using Rounds<Side>::delta_;
  using Rounds<Side>::next_bases_;
  using Rounds<Side>::round_;

  void advance() override {
    for (next_round(); round_.outputs == 0; next_round()) this->skip_round();
  }

  // With no check to wait for, the corrections are sent in the pass that uses them.
  void next_round() {
    if (unstarted_.empty()) next_epoch();
    const Round& round = plan_.epoch(epochs_ - 1).rounds[rounds_];
    next_bases_.resize(round.next_bases);
    this->start_round(round, unstarted_.first(round.trees()), keys_[rounds_++],
                      is_checked() ? nullptr : &channel_);
    unstarted_ = unstarted_.subspan(round.trees());
  }

  void next_epoch() {
    const Epoch& epoch = plan_.epoch(epochs_);
    keys_.resize(epoch.rounds.size());
    for (RoundKeys& keys : keys_) {
      keys = {crypto::block_of(session_.next_id("tree hash")),
              crypto::block_of(session_.next_id("LPN matrix"))};
    }
    trees_.assign(epoch.trees(), {});
    ot::Stock<Share> bases(std::move(next_bases_));
    plant_({plan_, epochs_++, epoch.depth(), trees_, *delta_, bases});
    randomise_roots();
    if (is_checked()) exchange_and_check(epoch, bases);
    unstarted_ = trees_;
    rounds_ = 0;
  }

  bool is_checked() const { return request_.security == Security::malicious; }

  template <class Action>
  void for_each_round(const Epoch& epoch, Action action) {
    Trees rest = trees_;
    for (size_t i = 0; i < epoch.rounds.size(); ++i) {
      const Round& round = epoch.rounds[i];
      action(round, rest.first(round.trees()), keys_[i]);
      rest = rest.subspan(round.trees());
    }
  }

  // c_1 of the figures, for all trees from one key. The receiver's bases are fixed by now.
  void randomise_roots() {
    Node key;
    if constexpr (Side::kIsSender) {
      key = session_.random().template draw<Node>();
      channel_.send_value(Message::tree_roots, key);
    } else {
      key = channel_.receive_value<Node>(Message::tree_roots);
    }
    const auto masks = crypto::FieldStream<kernel::GfOf<Node>>(session_.bind("tree roots", key))
                           .first(trees_.size());
    for (size_t j = 0; j < trees_.size(); ++j) {
      if constexpr (Side::kIsSender) {
        trees_[j].pads[0] ^= masks[j].bits;
      } else {
        trees_[j].sums[0] ^= masks[j].bits;
      }
    }
  }

  // The check of "Ferret" and "Wolverine". Under a linear form that the receiver picks once a
  // round's corrections are fixed, the leaves make one correlation, whose value the receiver shows,
  // masked.
  void exchange_and_check(const Epoch& epoch, ot::Stock<Share>& bases)
    requires(Side::kIsSender)
  {
    for_each_round(epoch, [&](const Round& round, Trees trees, RoundKeys& keys) {
      Sweep<Side>{round, trees, keys.hash_key, &channel_}.run(request_.threads);
    });
    Secret<Field> key(mask_from(bases).mac);
    for_each_round(epoch, [&](const Round& round, Trees trees, RoundKeys& keys) {
      const auto challenge = channel_.receive_value<Node>(Message::tree_challenge);
      LinearCheck<Field> check = take_challenge(challenge, epoch, keys);
      Sweep<Side>{round, trees, keys.hash_key, nullptr, &check}.run(request_.threads);
      *key += *check.total;
    });
    *key += channel::receive_element<Field>(channel_, Message::tree_noise_sum) * *delta_;
    ot::commit_and_compare(session_, bytes_in(*key), kInconsistent, kLevelOf<Node>);
  }

  void exchange_and_check(const Epoch& epoch, ot::Stock<Share>& bases)
    requires(!Side::kIsSender)
  {
    Secret<ot::Authenticated<Field>> sum(mask_from(bases));
    for_each_round(epoch, [&](const Round& round, Trees trees, RoundKeys& keys) {
      Sweep<Side>{round, trees, keys.hash_key, &channel_}.run(1);
      const auto challenge = session_.random().template draw<Node>();
      channel_.send_value(Message::tree_challenge, challenge);
      LinearCheck<Field> check = take_challenge(challenge, epoch, keys);
      Sweep<Side>{round, trees, keys.hash_key, nullptr, &check}.run(request_.threads);
      sum->mac += *check.total;
      for (size_t j = 0; j < trees.size(); ++j) {  // Alpha's weight is computed, not looked up.
        sum->value += check.tree_weight(j) * check.stream.at(trees[j].alpha) * trees[j].value;
      }
    });
    channel_.send_value(Message::tree_noise_sum, sum->value);
    ot::show_and_compare(session_, bytes_in(sum->mac), kInconsistent, kLevelOf<Node>);
  }

  // A sender could search for a session id that gives a weak matrix. The challenge puts that out of
  // its reach, and the receiver, who could search instead, is the only one that it would harm.
  LinearCheck<Field> take_challenge(const Node& challenge, const Epoch& epoch, RoundKeys& keys) {
    keys.matrix_key = load<Block>(bytes_in(session_.bind("LPN matrix", challenge)).data());
    return {session_.bind("tree check", challenge), epoch.depth()};
  }

  // One correlation over the check's field. For a sender, `mac` is its key.
  static ot::Authenticated<Field> mask_from(ot::Stock<Share>& bases) {
    if constexpr (Side::kIsCot) {
      return packed_cots<Field>(bases.take(Field::kBits));
    } else if constexpr (Side::kIsSender) {
      return {{}, bases.take(1)[0]};
    } else {
      return bases.take(1)[0];
    }
  }

  // The receiver has made no check that would show it that the sender's have passed.
  void accept_base() {
    if constexpr (Side::kIsSender) {
      channel_.send(Message::bases_accepted, {});
    } else {
      channel_.receive(Message::bases_accepted, {});
    }
  }

  static constexpr std::string_view kInconsistent =
      "the two sides' trees are inconsistent: the peer cheats, or the line is tampered with";

  channel::Session& session_;
  channel::Channel& channel_;
  Request request_;
  Plan plan_;
  std::function<void(const Plot&)> plant_;
  size_t epochs_ = 0;  // Started, as are these of the last one's.
  size_t rounds_ = 0;
  SecretVector<Tree<Side>> trees_;
  Trees unstarted_;
  std::vector<RoundKeys> keys_;
};

}  // namespace halftree::silent
