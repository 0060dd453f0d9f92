// On whose behalf a thread works: who is told of its progress, which folders it may write, and
// whether it should stop. A job enters its caller's scope, and the threads that it starts inherit
// that, so jobs that run side by side share nothing.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "halftree/core/base/error.hpp"

namespace halftree {

/// Any of a job's threads may call it.
class Observer {
 public:
  /// A warning is of a guess or a weakness that the user may want to change.
  enum class Level : uint8_t { detail, note, warning, error };
  enum class Order : uint8_t { none, reload, stop };

  struct Step {
    std::string_view unit;  ///< A plural.
    double done;
    double total;  ///< About, or 0 if it is unknown.
    double seconds;
  };

  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// One line, which holds no secret, and names options as errors do.
  virtual void say(Level level, std::string_view message) = 0;

  /// Comes five times a second once work has taken one, and with nothing when that work pauses.
  virtual void show(const std::optional<Step>& step) = 0;

  /// The job waits at this HOST:PORT for its peer, or as a server for any number of them.
  virtual void listening(std::string_view address, bool is_server) = 0;

  /// A server calls this again and again. It should wait about a second for an order.
  virtual Order await_order() = 0;
};

/// Work ends with this once its scope is told to stop.
struct Cancelled : SystemError {
  Cancelled() : SystemError("it was cancelled") {}
};

struct Scope {
  /// Empty for the one that the environment names, or nothing if none may be written.
  using Folder = std::optional<std::string>;

  Observer* observer = nullptr;
  Folder temp_folder = "";   ///< For what does not fit the bounds on memory.
  Folder state_folder = "";  ///< For pins, serials and the ledger.
  std::stop_token stop{};

  /// Outside any job, it is the default.
  static const Scope& current();

  /// Throws Cancelled if it is time to.
  static void check() {
    if (current().stop.stop_requested()) throw Cancelled();
  }

  /// Makes a scope current on this thread while it lasts.
  class Entry {
   public:
    explicit Entry(const Scope& scope);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

   private:
    const Scope* outer_;
  };
};

}  // namespace halftree
