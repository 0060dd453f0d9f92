#include "halftree/io/file/undo.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <utility>

#include "halftree/io/file/descriptor.hpp"

namespace halftree::file {
namespace {

// What a signal handler finds. A command needs a few; any beyond these are left to their owners.
constinit std::array<std::atomic<const Undo*>, 64> pending{};

}  // namespace

Undo::Undo(std::string name, std::string former)
    : name_(std::move(name)), former_(std::move(former)) {
  for (std::atomic<const Undo*>& slot : pending) {
    if (const Undo* vacant = nullptr; slot.compare_exchange_strong(vacant, this)) {
      slot_ = &slot;
      break;
    }
  }
}

Undo::~Undo() {
  withdraw();
  if (!is_confirmed_) run();
}

void Undo::confirm() {
  withdraw();
  is_confirmed_ = true;
  if (!former_.empty()) unlink(name_.c_str());
}

void Undo::run_all() noexcept {
  for (std::atomic<const Undo*>& slot : pending) {
    if (const Undo* const undo = slot.exchange(nullptr)) undo->run();
  }
}

void Undo::run() const noexcept {
  if (former_.empty() || identity_of(name_) == identity_of(former_)) {
    unlink(name_.c_str());
  } else {
    (void)std::rename(name_.c_str(), former_.c_str());  // If it fails, the file is still there.
  }
}

void Undo::withdraw() noexcept {
  if (slot_ == nullptr) return;
  if (const Undo* self = this; !std::exchange(slot_, nullptr)->compare_exchange_strong(self, {})) {
    for (;;) pause();  // A handler on another thread is reading this, and will end the process.
  }
}

}  // namespace halftree::file
