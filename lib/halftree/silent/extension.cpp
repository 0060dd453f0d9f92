// Each correlation's way from base OTs to the loop.
#include "halftree/silent/extension.hpp"

#include "halftree/ot/extension.hpp"
#include "halftree/ot/shielded.hpp"
#include "halftree/silent/loop.hpp"

namespace halftree::silent {
namespace {

using channel::Session;

template <class Node, bool kIsSender>
using OtExtension =
    std::conditional_t<kIsSender, ot::BasicExtensionSender<Node>, ot::BasicExtensionReceiver<Node>>;

// The random OTs that a sender of correlations chooses in, and a receiver offers.
template <class Node, bool kIsSender>
using SetupOts = ot::Stock<std::conditional_t<kIsSender, ot::Chosen<Node>, ot::Offered<Node>>>;

template <bool kIsSender, class Extension>
auto cots_from(Extension&& extension, size_t count) {
  auto shares = extension.extend(count);
  ot::Cots<typename decltype(shares)::value_type> cots{.shares = std::move(shares)};
  if constexpr (kIsSender) *cots.delta = extension.delta();
  return cots;
}

// Hashed, they are random OTs in which their sender offers.
template <bool kIsSender, class Node>
SetupOts<Node, !kIsSender> hashed(Session& session, const ot::Cots<Node>& cots) {
  if constexpr (kIsSender) {
    return ot::offer_from_cots(session, *cots.delta, cots.shares);
  } else {
    return ot::choose_from_cots<Node>(session, cots.shares);
  }
}

// Gives a run its set-up OTs, from one batch of base OTs that is extended in the other direction.
template <class Side>
class Supply {
 public:
  using Node = typename Side::Node;
  static constexpr bool kIsSender = Side::kIsSender;

  Supply(Session& session, const Request& request) : session_(session) {
    if (Side::kIsCot || request.shielded == Role::sender) {
      reversed_.emplace(OtExtension<Node, !kIsSender>::start(session, request.base_ot));
    } else {
      forward_.emplace(OtExtension<Node, kIsSender>::start(session, request.base_ot));
    }
  }

  SetupOts<Node, kIsSender> take(size_t count) {
    if constexpr (!Side::kIsCot) {
      if (forward_) {
        auto ots =
            hashed<kIsSender>(session_, cots_from<kIsSender>(*forward_, ot::kShieldedBaseOts));
        return hashed<!kIsSender>(session_, ot::shielded_cots(session_, ots, count));
      }
    }
    return hashed<!kIsSender>(session_, cots_from<!kIsSender>(*reversed_, count));
  }

 private:
  Session& session_;
  std::optional<OtExtension<Node, !kIsSender>> reversed_;
  std::optional<OtExtension<Node, kIsSender>> forward_;  // To shield the receiver, one turn more.
};

template <class Side, class Trees, class Node>
void plant_on(Trees trees, unsigned depth, const Node& delta, ot::Stock<Node>& cots) {
  if constexpr (Side::kIsSender) {
    plant_on_cots(trees, correlated_levels<Side>(depth), delta, cots);
  } else {
    plant_on_cots(trees, correlated_levels<Side>(depth), cots);
  }
}

// At level 128, on cGGM.
template <bool kIsSender>
void extend_cots(Session& session, const Request& request, const Plan& plan, ot::Cots<Block> base,
                 Destination destination) {
  using CotSide = Side<Cot, kIsSender ? Role::sender : Role::receiver>;
  Loop<CotSide>(session, request, {*base.delta}, destination)
      .run(plan, std::move(base.shares), [&](const Epoch& epoch, auto trees, auto& bases) {
        plant_on<CotSide>(trees, epoch.depth(), *base.delta, bases);
      });
}

// The OTs under pcGGM's trees: COTs for the correlated levels, and random OTs for the last. These
// have a Delta of their own, as a seed holds that of the others (Appendix E.1). At level 128 the
// COTs are silent. Above, a correction is so much longer than an extended COT that it would save
// little. Nor are they for a shielded receiver, as their noise would lead a cheat to its paths.
template <class Side>
class TreeOts final : Outlet {
 public:
  using Node = typename Side::Node;
  static constexpr bool kIsSender = Side::kIsSender;

  TreeOts(Session& session, const Request& request, const Plan& plan, Supply<Side>& supply)
      : session_(session), request_(request), supply_(supply), unsupplied_(plan.epochs) {}

  void plant(const Epoch& epoch, std::span<Tree<Side>> trees, const typename Side::Field& delta,
             ot::Stock<typename Side::Share>& bases) {
    if (last_ots_.size() == 0) refill();
    plant_on<Side>(trees, epoch.depth(), *offset_, cots_);
    plant_last_level(trees, crypto::block_of(session_.next_id("last level")), last_ots_);
    plant_beta<Side>(trees, delta, bases);
  }

 private:
  // Takes the small stages together with the first large one, which saves their round trips.
  void refill() {
    size_t trees = 0;
    size_t levels = 0;
    for (bool has_output = false; !has_output; unsupplied_ = unsupplied_.subspan(1)) {
      const Epoch& epoch = unsupplied_.front();
      trees += epoch.trees();
      levels += epoch.trees() * correlated_levels<Side>(epoch.depth());
      has_output = epoch.rounds[0].outputs > 0;
    }
    cots_ = {};
    auto ots = supply_.take(2 * (Side::kIsCot ? kLevelOf<Node> : ot::kShieldedBaseOts));
    if constexpr (Side::kIsCot) {
      using Extension = OtExtension<Node, kIsSender>;
      last_ots_ =
          hashed<kIsSender>(session_, cots_from<kIsSender>(Extension(session_, ots), trees));
      made_ = cots_from<kIsSender>(Extension(session_, ots), levels);
    } else {
      last_ots_ = hashed<kIsSender>(session_, ot::shielded_cots(session_, ots, trees));
      const Plan plan = request_.shielded == Role::receiver ? Plan{.base_count = levels}
                                                            : plan_for(Type::cot, levels);
      made_.shares.reserve(levels);
      extend_cots<kIsSender>(
          session_,
          {Type::cot, request_.role, levels, request_.security, request_.base_ot, request_.threads},
          plan, ot::shielded_cots(session_, ots, plan.base_count), {.outlet = this});
    }
    offset_ = std::move(made_.delta);
    cots_ = ot::Stock(std::exchange(made_.shares, {}));
  }

  void put_delta(Bytes delta) override { *made_.delta = load<Node>(delta.data()); }
  void put_shares(Bytes shares) override { made_.shares.append(words_of<Node>(shares)); }

  Session& session_;
  const Request& request_;
  Supply<Side>& supply_;
  std::span<const Epoch> unsupplied_;
  ot::Cots<Node> made_;
  Secret<Node> offset_;
  ot::Stock<Node> cots_;
  SetupOts<Node, !kIsSender> last_ots_;
};

template <class Side>
struct Base {
  Secret<typename Side::Field> delta;
  SecretVector<typename Side::Share> shares;
};

template <class Side>
Base<Side> base_from(Session& session, const Request& request, Supply<Side>& supply, size_t count) {
  using Node = typename Side::Node;
  if constexpr (Side::kIsCot) {
    auto ots = supply.take(kLevelOf<Node>);
    auto cots = cots_from<Side::kIsSender>(OtExtension<Node, Side::kIsSender>(session, ots), count);
    return {Secret(typename Side::Field{*cots.delta}), std::move(cots.shares)};
  } else {
    const ot::BaseVole<typename Side::Field> vole(count, request.digit_bits);
    auto ots = supply.take(vole.ots());
    if constexpr (Side::kIsSender) {
      auto sent = vole.send(session, ots);
      return {std::move(sent.delta), std::move(sent.keys)};
    } else {
      return {{}, vole.receive(session, ots)};
    }
  }
}

template <class Side>
void extend_as(Session& session, const Request& request, Destination destination) {
  constexpr bool kIsSender = Side::kIsSender;
  const Plan plan = plan_for(request.type, request.count, request.shielded, request.secret_bits);
  if constexpr (Side::kIsCot && !Side::kOnPcggm) {
    auto extension = OtExtension<Block, kIsSender>::start(session, request.base_ot);
    extend_cots<kIsSender>(session, request, plan, cots_from<kIsSender>(extension, plan.base_count),
                           destination);
  } else {
    Supply<Side> supply(session, request);
    Base<Side> base = base_from(session, request, supply, plan.base_count);
    Loop<Side> loop(session, request, *base.delta, destination);
    if constexpr (Side::kOnPcggm) {
      TreeOts<Side> ots(session, request, plan, supply);
      loop.run(plan, std::move(base.shares), [&](const Epoch& epoch, auto trees, auto& bases) {
        ots.plant(epoch, trees, *base.delta, bases);
      });
    } else {
      loop.run(plan, std::move(base.shares), [&](const Epoch& epoch, auto trees, auto& bases) {
        if constexpr (kIsSender) {
          plant_on_voles(session, request.security, trees, epoch.depth(), *base.delta, bases);
        } else {
          plant_on_voles(session, request.security, trees, epoch.depth(), bases);
        }
      });
    }
  }
}

void extend_to(Session& session, const Request& request, Destination destination) {
  visit_side(request.type, request.role,
             [&]<class Side>(Side) { extend_as<Side>(session, request, destination); });
}

}  // namespace

void extend(Session& session, const Request& request, Outlet& outlet) {
  extend_to(session, request, {.outlet = &outlet});
}

void extend_to_seed(Session& session, const Request& request, file::FramedWriter& seed) {
  expects(request.shielded == Role::sender, "a seed holds no guarded LPN set");
  extend_to(session, request, {.seed = &seed});
}

}  // namespace halftree::silent
