#include "halftree/blocks/ot/equality.hpp"

#include <vector>

namespace halftree::ot {
namespace {

using channel::Message;
using crypto::Digest;

std::vector<uint8_t> commitment(const Digest& id, const Digest& nonce, Bytes value,
                                unsigned level) {
  return visit_level(level, [&]<class Node>(Node) {
    const auto digest =
        crypto::Sha2For<Node>("halftree equality").write(id).write(nonce).append(value).finish();
    return std::vector<uint8_t>(digest.begin(), digest.end());
  });
}

}  // namespace

void commit_and_compare(channel::Session& session, Bytes value, std::string_view failure,
                        unsigned level) {
  channel::Channel& channel = session.channel();
  const Secret nonce(session.random().draw<Digest>());
  channel.send(Message::equality_commitment,
               commitment(session.next_id("equality"), *nonce, value, level));
  std::vector<uint8_t> theirs(value.size());
  channel.receive(Message::equality_value, theirs);
  const bool agree = crypto::equal(value, theirs);
  // A blank opening lets the peer see for itself that the check has failed.
  channel.send_value(Message::equality_opening, agree ? *nonce : Digest{});
  if (!agree) throw CheckFailed(failure);
}

void show_and_compare(channel::Session& session, Bytes value, std::string_view failure,
                      unsigned level) {
  channel::Channel& channel = session.channel();
  std::vector<uint8_t> committed(level / 4);
  channel.receive(Message::equality_commitment, committed);
  channel.send(Message::equality_value, value);
  const auto nonce = channel.receive_value<Digest>(Message::equality_opening);
  if (!crypto::equal(committed, commitment(session.next_id("equality"), nonce, value, level))) {
    throw CheckFailed(failure);
  }
}

}  // namespace halftree::ot
