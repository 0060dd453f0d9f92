// Everything that a user can ask for, with its safe defaults. The command, the C interface and
// Python all run these, so no caller can leave out a check.
//
// A job declares its options in a table, from which parsing, help and the checks on its files all
// follow. It names no flag: its errors and notes have `option` between backquotes, for each front
// end to spell in its own way. Only the headers of this folder are for front ends.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "halftree/core/base/scope.hpp"
#include "halftree/io/file/sink.hpp"
#include "halftree/io/file/source.hpp"

namespace halftree::net {
struct Loan;
}

namespace halftree::jobs {

class Call;

struct Option {
  enum Trait : uint8_t {
    kRequired = 1,
    kRepeated = 2,
    kInput = 4,                   ///< It is read: a file, which no output may then be, or bytes.
    kPositional = 8 | kRequired,  ///< A command line gives it with no flag.
    kInPlace = 16 | kInput,       ///< It is also written, and so must be a file.
    kOutput = 32,                 ///< It is written: a file, or a sink.
  };

  std::string name;
  std::string value;  ///< What help calls its value. Empty for a switch, or if it is positional.
  std::string help;
  unsigned traits = 0;
  std::string fallback = {};  ///< NOLINT(*-redundant-member-init): its value when not given.

  bool is(Trait trait) const { return (traits & trait) == trait; }
  bool is_switch() const { return value.empty() && !is(kPositional); }
};

using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Job {
  std::string name;
  std::string summary;
  Options options;  ///< Its own. The common_options come after them.
  void (*run)(Call& call);
};

/// In the order of the manual.
std::vector<Job> every_job();
Options common_options();

/// The job that times the others. It is in a library of its own, halftree_bench.
Job bench();

/// The values of each option: text, or for an input its bytes. A switch has one, which is empty.
using Given = std::map<std::string, std::vector<file::Source>, std::less<>>;

/// What it points to must outlive the run.
struct Request {
  Given given;
  /// Where outputs go in place of files, by option. The two of a prefix are such as "out.0".
  std::map<std::string, file::Sink*> sinks{};
  const net::Loan* loan = nullptr;  ///< The way to the peer, in place of `listen` or `connect`.

  unsigned threads = 1;               ///< Unless the option is given. 0 is all cores.
  bool has_standard_streams = false;  ///< Whether `-` is one, as is an input or output left out.
  Scope scope{};
};

/// The job's files stand if and only if this returns, which it does only once its peer, if it has
/// one, has its own. The peer is told of any failure, after which all that sinks got is void.
void run(const Job& job, Request request);

/// What to tell the user of anything that a job has thrown.
std::string message_of(const std::exception& failure);

}  // namespace halftree::jobs
