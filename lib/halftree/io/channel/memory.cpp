#include "halftree/io/channel/memory.hpp"

#include <condition_variable>
#include <future>
#include <mutex>

#include "halftree/io/channel/byte_queue.hpp"
#include "halftree/io/channel/stream.hpp"

namespace halftree::channel {
namespace {

// One direction.
class Pipe {
 public:
  void write(Bytes head, Bytes body) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || queue_.size() <= Channel::kWindowBytes; });
    if (closed_) throw_closed();
    for (Bytes rest : {head, body}) {
      while (!rest.empty()) {
        rest = rest.subspan(queue_.push_some(rest, lock));
        if (!rest.empty()) changed_.notify_one();
      }
    }
    lock.unlock();
    changed_.notify_one();
  }

  void read(MutableBytes into) {
    std::unique_lock lock(mutex_);
    while (!into.empty()) {
      changed_.wait(lock, [&] { return closed_ || !queue_.empty(); });
      if (queue_.empty()) throw_closed();
      into = into.subspan(queue_.pop_some(into, lock));
      if (queue_.size() <= Channel::kWindowBytes) changed_.notify_one();
    }
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  [[noreturn]] static void throw_closed() { throw PeerError("the peer closed the channel"); }

  std::mutex mutex_;
  std::condition_variable changed_;
  ByteQueue queue_;
  bool closed_ = false;
};

class End final : public StreamChannel {
 public:
  End(std::shared_ptr<Pipe> in, std::shared_ptr<Pipe> out)
      : in_(std::move(in)), out_(std::move(out)) {}

  ~End() override {
    in_->close();
    out_->close();
  }

 private:
  void write(Bytes head, Bytes body) override { out_->write(head, body); }
  void read(MutableBytes into) override { in_->read(into); }

  std::shared_ptr<Pipe> in_;
  std::shared_ptr<Pipe> out_;
};

}  // namespace

std::pair<std::unique_ptr<Channel>, std::unique_ptr<Channel>> memory_pair() {
  const auto there = std::make_shared<Pipe>();
  const auto back = std::make_shared<Pipe>();
  return {std::make_unique<End>(back, there), std::make_unique<End>(there, back)};
}

uint64_t run_pair(const std::function<void(Session&, unsigned)>& party) {
  const auto run = [&](std::unique_ptr<Channel> channel, unsigned number) {
    crypto::SystemRandom random;
    Session session(*channel, random, {});
    party(session, number);
    return channel->traffic().bytes_sent;
  };
  auto [first, second] = memory_pair();
  std::future<uint64_t> from_first = std::async(std::launch::async, run, std::move(first), 0);
  const uint64_t from_second = run(std::move(second), 1);
  return from_first.get() + from_second;
}

}  // namespace halftree::channel
