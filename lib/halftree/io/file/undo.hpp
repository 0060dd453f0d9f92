// A change to a folder that is taken back unless it is confirmed: when an exception passes, and
// also when a signal ends the process, if the program's handler calls `run_all`.
#pragma once

#include <atomic>
#include <string>

namespace halftree::file {

class Undo {
 public:
  /// Takes back the making of `name`. With `former`, the file had that name before, and gets it
  /// again.
  explicit Undo(std::string name, std::string former = {});
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  ~Undo();

  const std::string& name() const { return name_; }

  /// Lets the change stand. A file that was only kept to get its former name back is removed.
  void confirm();

  /// Takes back all that is unconfirmed. It is async-signal-safe, and the process must then end.
  static void run_all() noexcept;

 private:
  void run() const noexcept;
  void withdraw() noexcept;

  std::string name_;
  std::string former_;
  bool is_confirmed_ = false;
  std::atomic<const Undo*>* slot_ = nullptr;
};

}  // namespace halftree::file
