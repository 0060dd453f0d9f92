#include "halftree/schemes/oprf/service.hpp"

#include "halftree/schemes/oprf/offline.hpp"
#include "halftree/schemes/oprf/online.hpp"

namespace halftree::oprf {
namespace {

using channel::Admission;
using channel::Message;
using Verdict = Admission::Verdict;

void require_well_formed(bool holds) {
  if (!holds) throw PeerError("the peer broke the protocol: its request is malformed");
}

// The most memory that an offline phase takes, beyond the rows of its stock: the VOLE's buffers,
// which grow until it uses its largest LPN set, and a key for each row. These are measured peaks,
// with a third or more to spare.
uint64_t offline_bytes(const Order& order) {
  const uint64_t buffers = (uint64_t{32} << 20) + 640 * std::min(order.count, uint64_t{1} << 16);
  return buffers + order.count * sizeof(Field);
}

// The same for an exchange: two copies of its rows, its messages and its masks.
uint64_t online_bytes(uint64_t count) {
  return count * sizeof(Field) * (2 * ServerPart::width(Security::malicious) + 4);
}

class Conversation {
 public:
  Conversation(channel::Session& session, const Service& service)
      : session_(session),
        channel_(session.channel()),
        service_(service),
        provisions_(service.provisions) {}

  const Served& served() const { return served_; }

  // Says whether there may be another.
  bool serve_request() {
    const auto request = channel_.receive_value<Request>(Message::oprf_request);
    switch (request.action) {
      case Action::done:
        return false;
      case Action::stock:
        return restock(request), true;
      case Action::prepare:
        return prepare(request), true;
      case Action::claim:
        return claim(request), true;
      case Action::evaluate:
        return evaluate(request), true;
    }
    send_admission(channel_, {Verdict::protocol_not_offered});
    return false;
  }

 private:
  Order order_of(const Request& request) {
    require_well_formed(request.count >= 1 && request.count <= kMaxStock && request.security <= 1);
    if (!ot::is_offered(request.base_ot, service_.base_ot)) {
      send_admission(channel_, {Verdict::base_ot_not_offered});
    }
    return {request.count,
            static_cast<Security>(request.security),
            {static_cast<ot::BaseOt>(request.base_ot)}};
  }

  // Makes sure that `count` more evaluations are allowed.
  Admission allow(uint64_t count) {
    if (count <= allowed_) return {};
    const Admission admission = service_.admit(count - allowed_);
    if (admission.verdict == Verdict::granted) allowed_ = count;
    return admission;
  }

  void drop_stock() {
    stock_ = {};
    masks_ = {};
    room_.reset();
    claimed_memory_.reset();
  }

  ServerStock make_stock(const Order& order) {
    const Budget::Lease memory = provisions_.reserve(offline_bytes(order));
    return prepare_as_server(session_, order, service_.key);
  }

  void restock(const Request& request) {
    Order order = order_of(request);
    drop_stock();
    while (order.count > kFreeStock &&
           !(room_ = service_.live.lease(order.count, provisions_.origin))) {
      order.count = std::max(order.count / 2, kFreeStock);
    }
    Admission admission = allow(request.detail);
    if (admission.verdict == Verdict::granted) admission = service_.admit_stock(order.count);
    if (admission.verdict == Verdict::granted) admission.limit = order.count;
    send_admission(channel_, admission);
    stock_ = make_stock(order);
  }

  void prepare(const Request& request) {
    const Order order = order_of(request);
    Vault& vault = service_.vault;
    if (claimed_memory_) drop_stock();  // Whoever waits for memory must hold none.
    const Vault::Clock::time_point now = Vault::Clock::now();
    Budget::Lease room = vault.reserve(order.count, now, provisions_.origin);
    send_admission(channel_,
                   room ? service_.admit_stock(order.count) : vault.refusal(order.count, now));
    ServerStock stock = make_stock(order);
    const Ticket ticket =
        vault.store(std::move(room), std::move(stock), service_.key.public_key().id(),
                    session_.random(), Vault::Clock::now());
    channel_.send_value(Message::oprf_receipt,
                        Receipt{ticket, static_cast<uint64_t>(vault.lifetime().count())});
    served_.prepared += order.count;
  }

  void claim(const Request& request) {
    require_well_formed(request.count >= 1 && request.count <= kMaxBatch);
    drop_stock();
    claimed_memory_ = provisions_.reserve(online_bytes(request.count));
    send_admission(
        channel_,
        service_.vault.claim(
            {request.ticket, service_.key.public_key().id(), request.detail, request.count},
            [&](uint64_t count) { return allow(count); }, Vault::Clock::now(), stock_));
  }

  void evaluate(const Request& request) {
    const uint64_t count = request.count;
    require_well_formed(count >= 1 && count <= std::min(kMaxBatch, stock_.size()));
    send_admission(channel_, allow(count));
    allowed_ -= count;
    const Budget::Lease memory =
        claimed_memory_ ? claimed_memory_ : provisions_.reserve(online_bytes(count));
    answer(session_, stock_.split_off(count), masks_);
    served_.answered += count;
    if (stock_.size() == 0) return drop_stock();
    if (stock_.security() == Security::half_malicious) {
      masks_.prepare(session_.random(), std::min(count, stock_.size()));
    }
  }

  channel::Session& session_;
  channel::Channel& channel_;
  const Service& service_;
  const channel::Provisions& provisions_;
  Served served_;
  uint64_t allowed_ = 0;
  Budget::Lease room_;
  Budget::Lease claimed_memory_;  // A stock from the vault has left its room there.
  ServerStock stock_;
  Masks masks_;
};

}  // namespace

void serve(channel::Session& session, const Service& service,
           const std::function<void(const Served&)>& report) {
  session.channel().send_value(Message::oprf_key, service.key.public_key());
  Conversation conversation(session, service);
  do {
    report(conversation.served());
  } while (conversation.serve_request());
}

}  // namespace halftree::oprf
