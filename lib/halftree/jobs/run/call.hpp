// One run of a command, and the promises that every command makes about its files.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "halftree/file/output.hpp"
#include "support/arguments.hpp"
#include "support/peer.hpp"

namespace halftree::cli {

using file::Secrecy;

enum class Content : uint8_t { text, binary };

/// The usual --out, which Call::open_output reads.
inline Option out_option() { return {"--out", "FILE", "Write to FILE (default: standard output)"}; }

class Call : public Arguments {
 public:
  static Options common_options();

  /// Runs `command`. Its output files stand if and only if this returns, which it does only once
  /// its peer, if it has one, has its own. The peer is told of any failure.
  static void run(const Command& command, Given given);

  unsigned threads() const { return threads_; }

  /// How much output a pipeline's job should make: what fits a core's cache, and less where there
  /// are so many threads that their sum would count. A power of two.
  size_t job_bytes() const;

  /// Refuses an input, another output, binary on a terminal, and what `secrecy` rules out. Of
  /// halftree's own files, it replaces unasked only one of the kind that it `renews`.
  file::Output& open_output(const std::string& path, Secrecy secrecy, Content content,
                            std::optional<file::Kind> renews = std::nullopt);

  /// Keeps later outputs off a file that only some runs read.
  void note_input(const std::string& path);

  /// Opens --out, or else standard output.
  file::Output& open_output(Secrecy secrecy, Content content,
                            std::optional<file::Kind> renews = std::nullopt);

  /// The other party, for a command that has link_options. The first call checks those.
  Peer& peer() { return peer_ ? *peer_ : peer_.emplace(*this); }

  /// Runs `action` once the outputs stand, if they ever do. It tidies up: as the command has
  /// succeeded by then, its failure is only noted.
  void after_publishing(std::function<void()> action) { after_publishing_ = std::move(action); }

  /// Adds to --stats what a server exchanged with one client.
  void count_traffic(const channel::Traffic& more);

  /// Marks the first use of an input, for --stats. Only the first call counts.
  void end_setup();

 private:
  Call(const Command& command, Given given);

  void note_inputs();
  void publish(file::Output* stats);
  void write_stats(file::Output& stats) const;
  double seconds() const;
  channel::Traffic traffic() const { return peer_ ? peer_->traffic() : served_; }

  struct Named {
    std::string name;
    file::Identity identity;
  };

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double setup_seconds_ = 0;
  uint64_t setup_peak_bytes_ = 0;
  channel::Traffic setup_traffic_;
  channel::Traffic served_;
  unsigned threads_;
  std::vector<Named> inputs_;
  std::vector<file::Identity> overwritten_;
  std::vector<std::unique_ptr<file::Output>> outputs_;
  std::optional<Peer> peer_;
  std::function<void()> after_publishing_ = [] {};
};

}  // namespace halftree::cli
