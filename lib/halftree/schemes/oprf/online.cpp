#include "halftree/schemes/oprf/online.hpp"

#include "halftree/core/arith/inversion.hpp"
#include "halftree/core/crypto/field_stream.hpp"
#include "halftree/io/channel/elements.hpp"

namespace halftree::oprf {
namespace {

using channel::Message;

crypto::Sha256 opening_hash(channel::Session& session) {
  crypto::Sha256 hash("halftree Gold replies");
  hash.write(session.next_id("Gold replies"));
  return hash;
}

}  // namespace

void Masks::prepare(crypto::Random& random, size_t count) {
  if (count <= ready_.size()) return;
  SecretVector<Field> more = crypto::draw_elements<Field>(random, count - ready_.size());
  raise_to_mask(more);
  ready_.append(more);
}

SecretVector<Field> Masks::spend(crypto::Random& random, size_t count) {
  prepare(random, count);
  const std::span<Field> last = std::span(ready_).last(count);
  SecretVector<Field> spent;
  spent.append(last);
  wipe(last.data(), last.size_bytes());
  ready_.resize(ready_.size() - count);
  return spent;
}

void answer(channel::Session& session, ServerStock stock, Masks& masks) {
  channel::Channel& channel = session.channel();
  const size_t count = stock.size();
  const SecretVector<Field> rows = stock.spend(count);
  std::vector<Field> elements(count);
  receive_elements<Field>(channel, Message::gold_inputs, elements);

  if (stock.security() == Security::half_malicious) {
    const SecretVector<Field> fresh = masks.spend(session.random(), count);
    for (size_t i = 0; i < count; ++i) elements[i] = fresh[i] * (elements[i] - rows[i]);
    return channel.send(Message::gold_replies, bytes_of(std::span(elements)));
  }

  crypto::Sha256 macs = opening_hash(session);
  for (size_t i = 0; i < count; ++i) {
    const Field* const row = &rows[i * stock.width()];
    macs.write(elements[i] * row[ServerPart::kMaskMac] - row[ServerPart::kProductMac]);
    elements[i] = elements[i] * row[ServerPart::kMask] - row[ServerPart::kProduct];
  }
  channel.send(Message::gold_replies, bytes_of(std::span(elements)));
  channel.send_value(Message::gold_opening, macs.finish());
}

Evaluation::Evaluation(channel::Session& session, ClientStock stock, std::span<const Field> inputs)
    : security_(stock.security()),
      own_delta_(stock.shared().own_delta),
      rows_(stock.spend(inputs.size())),
      masked_(inputs.size()),
      replies_(inputs.size()) {
  inputs_.append(inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    masked_[i] =
        at(i, ClientPart::kU) * (inputs[i] + stock.shared().key_offset) + at(i, ClientPart::kW);
  }
  session.channel().send(Message::gold_inputs, bytes_of(std::span(masked_)));
}

void Evaluation::receive(channel::Session& session, const PublicKey& key) {
  receive_elements<Field>(session.channel(), Message::gold_replies, replies_);
  if (security_ == Security::malicious) {
    crypto::Sha256 macs = opening_hash(session);
    for (size_t i = 0; i < replies_.size(); ++i) {
      macs.write(masked_[i] * at(i, ClientPart::kMaskKey) - at(i, ClientPart::kProductKey) +
                 replies_[i] * *own_delta_);
    }
    if (!crypto::equal(macs.finish(),
                       session.channel().receive_value<crypto::Digest>(Message::gold_opening))) {
      throw CheckFailed(
          "the server's replies are not those that it committed to: it cheats, or the line is "
          "tampered with");
    }
  }
  for (size_t i = 0; i < replies_.size(); ++i) {
    if (replies_[i] == Field{} &&
        !crypto::equal(bytes_in(PublicKey::of(Field{} - inputs_[i])), bytes_in(key))) {
      throw CheckFailed("the server's reply is zero: it cheats");
    }
  }
}

SecretVector<Field> Evaluation::finish() && {
  SecretVector<Field> values(replies_.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = at(i, ClientPart::kU);
  arith::invert_all<Field>(values, inputs_, arith::inverse<arith::GoldPrime>);
  for (size_t i = 0; i < values.size(); ++i) values[i] = values[i] * replies_[i];
  raise_to_g(values);
  return values;
}

}  // namespace halftree::oprf
