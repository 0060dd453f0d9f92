#include "halftree/io/channel/stream.hpp"

namespace halftree::channel {
namespace {

uint64_t head_of(Message kind, uint64_t size) { return size << 8 | static_cast<uint8_t>(kind); }

std::string describe(uint64_t head) {
  return concat(name_of(static_cast<Message>(head & 0xff)), " (", head >> 8, " bytes)");
}

}  // namespace

void StreamChannel::send(Message kind, Bytes body) {
  write(bytes_in(head_of(kind, body.size())), body);
  bytes_sent_ += kHeadBytes + body.size();
  sent_last_ = true;
}

void StreamChannel::receive(Message kind, MutableBytes body) {
  if (sent_last_.exchange(false)) ++rounds_;
  const uint64_t due = head_of(kind, body.size());
  uint64_t head = 0;
  read(mutable_bytes_of(std::span(&head, 1)));
  if (head != due) {
    throw PeerError("the peer broke the protocol: it sent ", describe(head), " in place of ",
                    describe(due));
  }
  read(body);
  bytes_received_ += kHeadBytes + body.size();
}

}  // namespace halftree::channel
