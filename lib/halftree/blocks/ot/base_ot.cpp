#include "halftree/blocks/ot/base_ot.hpp"

#include <memory>
#include <vector>

#include "halftree/blocks/ot/group_kem.hpp"
#include "halftree/core/base/constant_time.hpp"
#include "halftree/core/crypto/hash.hpp"
#include "halftree/core/crypto/shake.hpp"

namespace halftree::ot {
namespace {

using channel::Message;

std::unique_ptr<GroupKem> kem_for(BaseOt kind, unsigned level) {
  if (kind == BaseOt::post_quantum) return lattice_kem(level);
  expects(level == 128, "ristretto255 gives only the first level");
  return curve_kem();
}

/// Exchanges two strings of one size if `bit` is 1, in constant time.
void swap_if(uint8_t bit, MutableBytes a, MutableBytes b) {
  const auto mask = static_cast<uint8_t>(ct::mask(bit));
  for (size_t i = 0; i < a.size(); ++i) {
    const uint8_t difference = (a[i] ^ b[i]) & mask;
    a[i] ^= difference;
    b[i] ^= difference;
  }
}

/// One transfer's place in the two messages.
struct Transfer {
  uint64_t index;
  MutableBytes rho;
  std::array<MutableBytes, 2> r;
  std::array<MutableBytes, 2> ciphertext;
};

/// The two messages. They are wiped, as the receiver reorders their parts by its choices.
class Messages {
 public:
  Messages(const GroupKem::Sizes& sizes, size_t count)
      : sizes_(sizes),
        keys_(count * (sizes.parameter + 2 * sizes.element)),
        replies_(count * 2 * sizes.ciphertext) {}

  MutableBytes keys() { return keys_; }
  MutableBytes replies() { return replies_; }

  Transfer operator[](size_t index) {
    const size_t size = sizes_.parameter + 2 * sizes_.element;
    const MutableBytes offer = keys().subspan(index * size, size);
    return {index, offer.first(sizes_.parameter), halves(offer.subspan(sizes_.parameter)),
            halves(replies().subspan(index * 2 * sizes_.ciphertext, 2 * sizes_.ciphertext))};
  }

 private:
  static std::array<MutableBytes, 2> halves(MutableBytes bytes) {
    return {bytes.first(bytes.size() / 2), bytes.last(bytes.size() / 2)};
  }

  GroupKem::Sizes sizes_;
  SecretBytes keys_;
  SecretBytes replies_;
};

/// The random oracles of one instance.
class Oracles {
 public:
  Oracles(channel::Session& session, const GroupKem& kem)
      : kem_(kem), id_(session.next_id("base OT " + kem.name())), uniform_(kem.sizes().uniform) {}

  /// H(b, rho, other), an element of the group.
  void offset(const Transfer& transfer, uint8_t b, Bytes other, MutableBytes element) {
    offset_.write(id_).write(transfer.index).write(b).append(transfer.rho).append(other);
    offset_.finish(uniform_);
    kem_.sample(uniform_, element);
  }

  crypto::Digest transcript(const Transfer& transfer) {
    transcript_.write(id_).write(transfer.index).append(transfer.rho);
    for (const Bytes r : transfer.r) transcript_.append(r);
    for (const Bytes ciphertext : transfer.ciphertext) transcript_.append(ciphertext);
    return transcript_.finish();
  }

  Pad pad(uint64_t index, uint8_t b, const crypto::Digest& transcript,
          const crypto::SharedSecret& shared) {
    return pad_.write(id_).write(index).write(b).write(transcript).write(shared).finish();
  }

 private:
  const GroupKem& kem_;
  crypto::Digest id_;
  SecretBytes uniform_;
  crypto::Shake256 offset_{"halftree base OT offset"};
  crypto::Sha256 transcript_{"halftree base OT transcript"};
  crypto::Sha256 pad_{"halftree base OT pad"};
};

}  // namespace

SecretVector<std::array<Pad, 2>> send_base_ots(channel::Session& session, BaseOt kind, size_t count,
                                               unsigned level) {
  const auto kem = kem_for(kind, level);
  const GroupKem::Sizes sizes = kem->sizes();
  Oracles oracles(session, *kem);
  Messages messages(sizes, count);

  session.channel().receive(Message::base_ot_keys, messages.keys());

  std::vector<uint8_t> key(sizes.element + sizes.parameter);
  const MutableBytes t = MutableBytes(key).first(sizes.element);
  SecretVector<std::array<crypto::SharedSecret, 2>> shared(count);
  for (size_t i = 0; i < count; ++i) {
    const Transfer transfer = messages[i];
    for (const Bytes r : transfer.r) kem->check_element(r);
    copy_bytes(key.data() + sizes.element, transfer.rho);
    for (uint8_t b = 0; b < 2; ++b) {
      oracles.offset(transfer, b, transfer.r[1 - b], t);
      kem->add(t, transfer.r[b]);
      kem->encapsulate(session.random(), key, transfer.ciphertext[b], shared[i][b]);
    }
  }

  session.channel().send(Message::base_ot_replies, messages.replies());

  SecretVector<std::array<Pad, 2>> pads(count);
  for (size_t i = 0; i < count; ++i) {
    const crypto::Digest transcript = oracles.transcript(messages[i]);
    for (uint8_t b = 0; b < 2; ++b) pads[i][b] = oracles.pad(i, b, transcript, shared[i][b]);
  }
  return pads;
}

SecretVector<Pad> receive_base_ots(channel::Session& session, BaseOt kind, Bytes choices,
                                   unsigned level) {
  uint8_t all_choices = 0;
  for (const uint8_t choice : choices) all_choices |= choice;
  expects(ct::opaque(all_choices >> 1) == 0, "a choice is 0 or 1");

  const size_t count = choices.size();
  const auto kem = kem_for(kind, level);
  const GroupKem::Sizes sizes = kem->sizes();
  Oracles oracles(session, *kem);
  Messages messages(sizes, count);

  SecretBytes secret_keys(count * sizes.secret_key);
  const auto secret_key = [&](size_t i) {
    return MutableBytes(secret_keys).subspan(i * sizes.secret_key, sizes.secret_key);
  };
  SecretBytes key(sizes.element + sizes.parameter);
  SecretBytes uniform(sizes.uniform);
  std::array offsets{SecretBytes(sizes.element), SecretBytes(sizes.element)};
  for (size_t i = 0; i < count; ++i) {
    // All is laid out as for a choice of 0, and swapped for a choice of 1.
    const Transfer transfer = messages[i];
    const auto [real, dummy] = transfer.r;
    kem->generate(session.random(), key, secret_key(i));
    copy_bytes(real.data(), Bytes(key).first(sizes.element));
    copy_bytes(transfer.rho.data(), Bytes(key).last(sizes.parameter));
    session.random().fill(uniform);
    kem->sample(uniform, dummy);

    for (uint8_t b = 0; b < 2; ++b) oracles.offset(transfer, b, dummy, offsets[b]);
    swap_if(choices[i], offsets[0], offsets[1]);
    kem->subtract(real, offsets[0]);
    swap_if(choices[i], real, dummy);
  }

  session.channel().send(Message::base_ot_keys, messages.keys());
  session.channel().receive(Message::base_ot_replies, messages.replies());

  SecretVector<Pad> pads(count);
  Secret<crypto::SharedSecret> shared;
  for (size_t i = 0; i < count; ++i) {
    // Both are checked, or an abort would tell which was chosen.
    const Transfer transfer = messages[i];
    for (const Bytes ciphertext : transfer.ciphertext) kem->check_ciphertext(ciphertext);
    const crypto::Digest transcript = oracles.transcript(transfer);

    swap_if(choices[i], transfer.ciphertext[0], transfer.ciphertext[1]);
    kem->decapsulate(secret_key(i), transfer.ciphertext[0], *shared);
    pads[i] = oracles.pad(i, choices[i], transcript, *shared);
  }
  return pads;
}

}  // namespace halftree::ot
