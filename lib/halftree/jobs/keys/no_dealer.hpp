// What dpf-gen, dcf-gen and dmpf-gen share when they run with a peer in place of a dealer.
#pragma once

#include "halftree/core/base/setting.hpp"
#include "halftree/jobs/run/call.hpp"
#include "halftree/jobs/run/progress.hpp"
#include "halftree/schemes/fss/key_file.hpp"

namespace halftree::jobs {

/// `listen`, `connect`, and what goes with them.
Options peer_options();

/// Whether one of the two was given. If not, it refuses the others.
bool has_peer(const Call& call);

/// One party's run: its shares, its peer, and where its keys go.
class KeyParty {
 public:
  /// Checks the options, opens the output, and reads the shares. `require_count` is told of each
  /// line's number, and throws BadInput if that is too many.
  KeyParty(Call& call, const fss::Shape& shape, const std::function<void(size_t)>& require_count);

  SecretVector<Index> alphas;
  SecretBytes betas;

  const file::Output& output() const { return output_; }
  /// Whether the keys are printed, as lines of text.
  bool prints() const { return prints_; }

  /// Agrees with the peer on the shape, the number of lines, and `more`. `trees` is how many trees
  /// the run expands, for the progress bar.
  channel::Session& meet(const std::string& command, std::vector<channel::Parameter> more,
                         size_t trees);

  /// Is good after `meet`.
  const Setting& setting() const { return setting_; }

  void write(const fss::Keys& keys);
  void write(const fss::MultiKey& key);

 private:
  Block next_id() const { return crypto::block_of(session_->next_id("file")); }
  void print(Bytes container);

  Call& call_;
  fss::Shape shape_;
  Setting setting_;
  bool prints_;
  file::Output& output_;
  Progress progress_;
  channel::Session* session_ = nullptr;
};

}  // namespace halftree::jobs
