// The accept loop of a server. Each client has a thread, and bounds on their number, their memory
// and their time keep them from holding up the server.
//
// A client waits for up to three things, in this order: a connection, in the system's queue or the
// lobby; one of its network's seats; and memory for each piece of work. For the last two it has
// shaken hands, so heartbeats keep it there. Whoever holds one of the three and leaves it idle
// loses it to a waiter.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <queue>
#include <string_view>
#include <thread>

#include "halftree/io/net/tcp.hpp"
#include "halftree/io/net/visit.hpp"

namespace halftree::net {

struct ServerLimits {
  /// Further clients wait in the system's queue.
  size_t connections;
  /// The seats of one IPv4 address or IPv6 /64. Further clients from there wait, but not in the
  /// last eighth of the connections: they then stay in the lobby, ungreeted.
  size_t per_network;
  /// Behind a local proxy, all clients have one address. It then has no limit on seats or memory.
  bool spares_loopback;
  milliseconds time;  ///< Of a whole connection, less its waits for a seat and for memory.
  /// So many bytes of messages add a second to that. By default nothing does.
  uint64_t bytes_per_second = UINT64_MAX;
  /// For this long a client may keep the server waiting, when another wants its connection. For its
  /// memory it has 3 times as long, and for its seat, which only its neighbours want, 30 times.
  milliseconds idle = milliseconds::max();
  /// The bytes of all clients' work. One network has at most half, or one piece of work.
  uint64_t memory = UINT64_MAX;
};

class Server {
 public:
  /// Runs on the client's thread, or briefly on the loop's if the system has none to give. It may
  /// throw only bad_alloc.
  using Handler = std::function<void(Visit&)>;
  /// Is told when a client cannot be accepted, as for want of descriptors. The server goes on.
  using Complain = std::function<void(std::string_view)>;

  /// Serves on threads of its own until `stop`. `listener` must outlive this.
  Server(Listener& listener, const ServerLimits& limits, Handler handler, Complain complain);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { stop({}); }

  /// Stops listening, gives the clients `grace` to finish, dismisses the rest, and waits for their
  /// handlers.
  void stop(milliseconds grace);

 private:
  void run() noexcept;
  void tend_visits(Clock::time_point stop_time);
  void receive(Socket socket);
  void call_from_lobby();
  bool is_extra(const channel::Origin& origin) const;
  bool must_stay_out(const channel::Origin& origin) const;
  void admit(Socket socket, const channel::Origin& origin);
  void handle(Visit& visit) noexcept;

  Listener& listener_;
  ServerLimits limits_;
  Handler handler_;
  Complain complain_;
  Visit::Commons commons_;
  std::list<Visit> visits_;                              // Only the loop changes the list.
  std::map<channel::Origin, std::queue<Socket>> lobby_;  // Only the loop uses it.

  std::mutex mutex_;  // Guards the next two.
  Bell bell_;
  Clock::time_point stop_time_ = Clock::time_point::max();

  std::thread loop_;
};

}  // namespace halftree::net
