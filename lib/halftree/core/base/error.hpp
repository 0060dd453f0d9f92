// The library reports failure by throwing one of the errors below. A message is one line that
// gives the cause and, where it can, the remedy. It never holds a secret.
#pragma once

#include <cerrno>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>

namespace halftree {

/// Joins whatever a stream can print.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// Whose fault a failure is. The values are the command line's exit statuses.
enum class Fault : uint8_t { check = 1, input = 2, system = 3, peer = 4 };

class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <Fault kFault>
struct ErrorOf : Error {
  template <class... Parts>
  explicit ErrorOf(const Parts&... parts) : Error(kFault, concat(parts...)) {}
};

/// A peer was caught cheating.
using CheckFailed = ErrorOf<Fault::check>;
using BadInput = ErrorOf<Fault::input>;
using SystemError = ErrorOf<Fault::system>;
/// The network or the peer failed, or the peer wants something else.
using PeerError = ErrorOf<Fault::peer>;

/// What is not an Error, such as a lack of memory, counts as the system's.
inline Fault fault_of(const std::exception& failure) {
  const auto* const error = dynamic_cast<const Error*>(&failure);
  return error != nullptr ? error->fault() : Fault::system;
}

/// Throws a SystemError that ends in the meaning of errno.
template <class... Parts>
[[noreturn]] void throw_errno(const Parts&... parts) {
  const int code = errno;
  throw SystemError(parts..., ": ", std::generic_category().message(code));
}

/// Runs `action`, and puts `place()` before the message of any BadInput that it throws.
template <class Place, class Action>
decltype(auto) located(const Place& place, Action&& action) {
  try {
    return action();
  } catch (const BadInput& error) {
    throw BadInput(place(), ": ", error.what());
  }
}

/// The same for CheckFailed.
template <class Place, class Action>
decltype(auto) located_checks(const Place& place, Action&& action) {
  try {
    return action();
  } catch (const CheckFailed& error) {
    throw CheckFailed(place(), ": ", error.what());
  }
}

/// Checks a function's contract with its caller, in every build. A failure is a bug.
inline void expects(bool condition, const char* contract) {
  if (!condition) [[unlikely]] {
    throw std::logic_error(contract);
  }
}

}  // namespace halftree
