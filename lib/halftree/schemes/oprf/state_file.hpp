// A client's prepared stock on disk. The file changes in place: a mark says how many
// rows are spent, and is durable before any of them is used. Spent rows are then overwritten, as
// with a record of the line they would give away their inputs.
//
// Processes that share the file take turns under its lock. Each claim renews the file's token in
// the ledger, which ends every copy. So no row is used twice, whatever the server grants.
//
// Whatever is wrong with the file throws BadInput, whose message leaves the name to the caller.
#pragma once

#include "halftree/io/file/marked_file.hpp"
#include "halftree/schemes/oprf/client.hpp"

namespace halftree::oprf {

/// All but the rows and the mark.
struct State {
  PublicKey key;
  Ticket ticket;
  uint64_t count;
  uint64_t expiry;  ///< As a Unix time. Only the server enforces it.
  uint64_t security;
  ClientPart::Shared shared;
};

void write_state(file::Sink& sink, const file::Ledger& ledger, const PublicKey& key,
                 Client::Prepared prepared, uint64_t now);

/// Reads a whole file as a stream, and returns how many rows are spent.
uint64_t verify_state(file::ContainerReader& container, Secret<State>& state);

class StateFile {
 public:
  /// Opens a regular file for reading and writing. It refuses one that `ledger` has ended.
  StateFile(const std::string& path, file::Ledger ledger);

  const PublicKey& key() const { return state_->key; }
  Security security() const { return static_cast<Security>(state_->security); }

  /// The rows that were unspent at the last look.
  uint64_t left() const { return state_->count - spent_; }

  /// Gives `client` the next rows, up to `most` and at least one, and marks them spent.
  void claim(Client& client, uint64_t most);

 private:
  [[noreturn]] void refuse_without_token(Client& client) const;
  uint64_t offset_of_row(uint64_t row) const;
  ClientStock read_rows(uint64_t first, uint64_t count) const;
  void wipe_rows(uint64_t first, uint64_t count) const;

  file::MarkedFile file_;
  file::Ledger ledger_;
  Secret<State> state_;
  uint64_t spent_ = 0;
};

}  // namespace halftree::oprf
