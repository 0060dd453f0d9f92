#include "halftree/schemes/silent/chosen_ot.hpp"

#include "halftree/blocks/ot/random_ot.hpp"
#include "halftree/core/base/bits.hpp"
#include "halftree/core/base/constant_time.hpp"

namespace halftree::silent {
namespace {

using channel::Message;

// The transfers of one round trip.
constexpr size_t kBatch = size_t{1} << 18;

// A reply has at most so many transfers, and so many bytes from each side of their pairs.
constexpr size_t kReplyTransfers = 4096;
constexpr size_t kReplyBytes = size_t{1} << 16;

struct Order {
  uint64_t position;
  uint64_t count;
  uint64_t length;
};

void agree_on(channel::Channel& channel, const Order& ours) {
  channel.send_value(Message::transfer_order, ours);
  const auto theirs = channel.receive_value<Order>(Message::transfer_order);
  if (theirs.count != ours.count || theirs.length != ours.length) {
    throw PeerError("the peer has ", theirs.count, " transfers of ", theirs.length,
                    " bytes, and this side ", ours.count, " of ", ours.length,
                    "; give both the same");
  }
  if (theirs.position != ours.position) {
    throw PeerError("the peer has pulled ", theirs.position, " correlations, and this side ",
                    ours.position, "; both must pull as many before a transfer");
  }
}

// What one reply holds: `size` bytes from `offset` on, of the messages of `count` transfers.
struct Reply {
  size_t first;
  size_t count;
  size_t offset;
  size_t size;
};

// One call, for either party. Transfers are numbered from its first.
template <AnyNode Node>
class Transfers {
 public:
  Transfers(channel::Session& session, Stream& stream, uint64_t count, size_t length)
      : channel_(session.channel()),
        stream_(stream),
        order_{stream.position(), count, length},
        key_(crypto::block_of(session.next_id("chosen OT"))) {
    agree_on(channel_, order_);
  }

  void send(const std::array<Bytes, 2>& messages) {
    const Secret<Node> delta = stream_.delta_as<Node>();
    SecretVector<ot::Offered<Node>> pads;
    for_each_batch([&](size_t first, std::span<Node> keys, MutableBytes flips) {
      channel_.receive(Message::transfer_flips, flips);
      for (size_t i = 0; i < keys.size(); ++i) keys[i] ^= *delta & mask_at(flips, i);
      for_each_reply(first, keys.size(), [&](const Reply& reply, MutableBytes body) {
        ot::hash_keys(hash(), order_.position + reply.first, *delta,
                      keys.subspan(reply.first - first, reply.count), pads.room(reply.count));
        for (size_t i = 0; i < 2 * reply.count; ++i) {
          const size_t number = reply.first + i / 2;
          add_pad(pads[i / 2][i % 2], number, reply, &messages[i % 2][place_of(number, reply)],
                  &body[i * reply.size]);
        }
        channel_.send(Message::transfer_replies, body);
      });
    });
  }

  void receive(Bytes choices, MutableBytes chosen) {
    for_each_batch([&](size_t first, std::span<Node> macs, MutableBytes flips) {
      std::ranges::fill(flips, 0);
      for (size_t i = 0; i < macs.size(); ++i) flips[i / 8] |= macs[i].lsb() << i % 8;
      xor_bits(flips.data(), 0, choices.data(), first, macs.size());
      channel_.send(Message::transfer_flips, flips);
      hash().apply(order_.position + first, macs);
      for_each_reply(first, macs.size(), [&](const Reply& reply, MutableBytes body) {
        channel_.receive(Message::transfer_replies, body);
        for (size_t i = 0; i < reply.count; ++i) {
          const size_t number = reply.first + i;
          uint8_t* const pair = &body[2 * i * reply.size];
          combine(pair, pair, pair + reply.size, reply.size,
                  [mask = mask_at(choices, number)](uint64_t zero, uint64_t one) {
                    return ct::select(mask, one, zero);
                  });
          add_pad(macs[number - first], number, reply, pair, &chosen[place_of(number, reply)]);
        }
      });
    });
  }

 private:
  static uint64_t mask_at(Bytes bits, size_t i) { return ct::mask(bits[i / 8] >> i % 8 & 1); }

  // Sets `to` to merge(a, b), a word at a time.
  template <class Merge>
  static void combine(uint8_t* to, const uint8_t* a, const uint8_t* b, size_t size, Merge merge) {
    size_t at = 0;
    for (; at + 8 <= size; at += 8)
      store(to + at, merge(load<uint64_t>(a + at), load<uint64_t>(b + at)));
    for (; at < size; ++at) to[at] = static_cast<uint8_t>(merge(uint64_t{a[at]}, uint64_t{b[at]}));
  }

  crypto::TweakableHashFor<Node> hash() const { return crypto::TweakableHashFor<Node>(key_); }

  size_t place_of(size_t number, const Reply& reply) const {
    return number * order_.length + reply.offset;
  }

  template <class Action>
  void for_each_batch(Action action) {
    SecretVector<Node> cots;
    SecretBytes flips;
    for (size_t first = 0; first < order_.count; first += kBatch) {
      const std::span<Node> some = cots.room(std::min<uint64_t>(kBatch, order_.count - first));
      stream_.next(some.size(), mutable_bytes_of(some));
      action(first, some, flips.room(ceil_div(some.size(), 8)));
    }
  }

  template <class Action>
  void for_each_reply(size_t first, size_t count, Action action) {
    const size_t length = order_.length;
    if (length == 0) return;
    const size_t step = std::clamp<size_t>(kReplyBytes / length, 1, kReplyTransfers);
    for (size_t done = 0; done < count; done += step) {
      for (size_t offset = 0; offset < length; offset += kReplyBytes) {
        const Reply reply{first + done, std::min(step, count - done), offset,
                          std::min(kReplyBytes, length - offset)};
        action(reply, body_.room(2 * reply.count * reply.size));
      }
    }
  }

  // Masks or unmasks the reply's part of one message.
  void add_pad(const Node& pad, size_t number, const Reply& reply, const uint8_t* from,
               uint8_t* to) {
    Bytes mask = bytes_in(pad);
    if (order_.length > sizeof pad) {
      const std::span<Block> blocks = stretched_.room(ceil_div(reply.size, sizeof(Block)));
      crypto::Aes(mask).encrypt_counters(reply.offset / sizeof(Block), blocks,
                                         key_ ^ Block{0, order_.position + number});
      mask = bytes_of(blocks);
    }
    combine(to, from, mask.data(), reply.size, std::bit_xor<uint64_t>());
  }

  channel::Channel& channel_;
  Stream& stream_;
  Order order_;
  Block key_;
  SecretBytes body_;
  SecretVector<Block> stretched_;
};

void require_cots(const Stream& stream, Role role, uint64_t count) {
  if (!is_cot(stream.request().type) || stream.request().role != role) {
    throw BadInput(role == Role::sender ? "to offer messages takes a session that sends COTs"
                                        : "to choose messages takes a session that receives COTs");
  }
  stream.require_left(count);
}

}  // namespace

void send_chosen(channel::Session& session, Stream& cots, uint64_t count, size_t length,
                 Bytes messages0, Bytes messages1) {
  require_cots(cots, Role::sender, count);
  require_size(messages0, count, length);
  require_size(messages1, count, length);
  cots.attempt({}, [&] {
    visit_level(level_of(cots.request().type), [&]<class Node>(Node) {
      Transfers<Node>(session, cots, count, length).send({messages0, messages1});
    });
  });
}

void receive_chosen(channel::Session& session, Stream& cots, uint64_t count, size_t length,
                    Bytes choices, MutableBytes chosen) {
  require_cots(cots, Role::receiver, count);
  require_size(choices, ceil_div(count, 8), 1);
  require_size(chosen, count, length);
  cots.attempt({chosen}, [&] {
    visit_level(level_of(cots.request().type), [&]<class Node>(Node) {
      Transfers<Node>(session, cots, count, length).receive(choices, chosen);
    });
  });
}

}  // namespace halftree::silent
