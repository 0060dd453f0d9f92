#include "support/call.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>

#include "halftree/base/pipeline.hpp"
#include "halftree/kernel/dispatch.hpp"
#include "support/log.hpp"
#include "support/memory.hpp"
#include "support/report.hpp"

namespace halftree::cli {
namespace {

Report usage(double seconds, const channel::Traffic& traffic, uint64_t peak_bytes) {
  return {{"seconds", seconds},
          {"bytes_sent", traffic.bytes_sent},
          {"bytes_received", traffic.bytes_received},
          {"rounds", traffic.rounds},
          {"peak_rss_bytes", peak_bytes}};
}

}  // namespace

Options Call::common_options() {
  return {
      {"--force", "", "Let an output replace a key, or lie where it cannot be private"},
      {"--threads", "N", "Use up to N threads (default: all cores)"},
      {"--stats", "FILE", "Write time, traffic and memory as JSON"},
      {"--quiet", "", "Print only errors on standard error"},
      {"--verbose", "", "Say what is being done"},
  };
}

Call::Call(const Command& command, Given given)
    : Arguments(command.options + common_options(), std::move(given)),
      threads_(has("--threads") ? static_cast<unsigned>(number("--threads", 1, kMaxThreads))
                                : available_threads()) {
  at_most_one({"--quiet", "--verbose"});
  if (has("--quiet")) log::set_level(log::Level::error);
  if (has("--verbose")) log::set_level(log::Level::detail);
  log::detail("back end ", kernel::active().name, ", threads: ", threads_);
  note_inputs();
}

void Call::run(const Command& command, Given given) {
  Call call(command, std::move(given));
  file::Output* const stats =
      call.has("--stats") ? &call.open_output(call.text("--stats"), Secrecy::open, Content::text)
                          : nullptr;
  try {
    command.run(call);
    call.publish(stats);
  } catch (const std::exception& failure) {
    if (call.peer_) call.peer_->abandon(fault_of(failure));
    throw;
  }
  try {
    call.after_publishing_();
  } catch (const Error& error) {
    log::note(error.what());
  }
}

// Whatever can fail comes before the names are final, the last messages on standard error included.
void Call::publish(file::Output* stats) {
  std::vector<file::Output*> files;
  for (const auto& output : outputs_) {
    output->sync();
    files.push_back(output.get());
    if (output->is_exposed()) log::note("other users can read ", output->descriptor().name());
  }
  const bool has_peer = peer_ && peer_->is_present();
  if (has_peer) peer_->confirm_written();
  end_setup();
  if (stats != nullptr) write_stats(*stats);
  log::detail("done in ", seconds(), " s");
  if (!has_peer) return file::Output::publish(files);
  file::Output::publish(files, [&] { peer_->confirm_written(); });
}

void Call::write_stats(file::Output& stats) const {
  Report report = usage(seconds(), peer_ ? peer_->final_traffic() : served_, peak_memory_bytes());
  report.push_back({"setup", usage(setup_seconds_, setup_traffic_, setup_peak_bytes_)});
  stats.write({bytes_of(to_json(report))});
}

size_t Call::job_bytes() const {
  return std::min(size_t{512} << 10, std::bit_floor((size_t{8} << 20) / threads_));
}

void Call::note_inputs() {
  std::string reads_standard_input;
  for (const Option& option : options()) {
    if ((option.traits & Option::kInput) == 0) continue;
    for (const std::string& path : texts(option.name)) {
      const bool standard = path == "-" || path == "/dev/stdin";
      if (standard && !reads_standard_input.empty()) {
        throw BadInput(reads_standard_input, " and ", option.name,
                       " cannot both be standard input; give one as a file");
      }
      if (standard) reads_standard_input = option.name;
      if (const auto identity =
              standard ? file::identity_of(STDIN_FILENO) : file::identity_of(path)) {
        inputs_.push_back({standard ? "standard input" : path, *identity});
      }
    }
  }
}

void Call::note_input(const std::string& path) {
  if (const auto identity = file::identity_of(path)) inputs_.push_back({path, *identity});
}

file::Output& Call::open_output(Secrecy secrecy, Content content,
                                std::optional<file::Kind> renews) {
  return open_output(has("--out") ? text("--out") : "-", secrecy, content, renews);
}

file::Output& Call::open_output(const std::string& path, Secrecy secrecy, Content content,
                                std::optional<file::Kind> renews) {
  const auto identity = path == "-" ? file::identity_of(STDOUT_FILENO) : file::identity_of(path);
  const std::string name = path == "-" ? "standard output" : path;
  if (const auto input = std::ranges::find(inputs_, identity, &Named::identity);
      input != inputs_.end()) {
    throw BadInput(name, " is also an input (", input->name, "); write to another file");
  }

  auto output =
      std::make_unique<file::Output>(path, file::OutputPolicy::of(secrecy, has("--force"), renews));
  if (content == Content::binary && output->descriptor().is_terminal()) {
    throw BadInput("binary output does not go to a terminal; redirect it, or use --out FILE");
  }

  // After 2>&1, standard error is one file with standard output because the user said so.
  const bool exclusive = identity && path != "/dev/stderr";
  const bool same_file = exclusive && std::ranges::count(overwritten_, *identity) != 0;
  const bool same_name = std::ranges::any_of(outputs_, [&](const auto& other) {
    return output->target().empty() ? other->descriptor().name() == name && name != "/dev/null"
                                    : other->target() == output->target();
  });
  if (same_file || same_name) throw BadInput("two outputs go to ", name, "; give each its own");
  if (exclusive) overwritten_.push_back(*identity);
  return *outputs_.emplace_back(std::move(output));
}

void Call::count_traffic(const channel::Traffic& more) {
  served_.bytes_sent += more.bytes_sent;
  served_.bytes_received += more.bytes_received;
  served_.rounds += more.rounds;
}

void Call::end_setup() {
  if (setup_seconds_ > 0 || !has("--stats")) return;
  setup_seconds_ = seconds();
  setup_traffic_ = traffic();
  setup_peak_bytes_ = peak_memory_bytes();
}

double Call::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace halftree::cli
