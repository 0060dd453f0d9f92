// Keeps a file that is for one use from being used again through a copy or a backup.
//
// Nothing in a file can do that, as a copy has it too. So the file names a *token*: an empty file
// in its own *entry* of the user's ledger. A use ends the token before it releases anything, and
// every other copy then names one that is gone. The file itself may move, and whichever copy is
// used first is the one that goes on.
//
// A backup of the ledger brings back a token's name, but not its inode and time of birth, which no
// tool can set. An image or snapshot of the file system does bring those back. A token that is good
// for one boot and one device outlasts that too, unless the file system is rolled back in place
// under a running kernel, or with it.
//
// A refusal is a BadInput that ends in the caller's `remedy`, and leaves the file's name to it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include "halftree/core/base/block.hpp"
#include "halftree/core/base/bytes.hpp"

namespace halftree::file {

/// As it lies in a file. It is no secret.
struct Token {
  Block entry;
  Block name;
  Block stamp;  ///< A hash of what a copy of the token cannot have.
  Block boot;   ///< A hash of the boot's id, or zeros if the token outlasts a restart.
};

/// Threads and processes may share one.
class Ledger {
 public:
  /// The folder must exist.
  explicit Ledger(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Throws SystemError unless the user has a state folder, and can write to it.
  static Ledger of_user();

  /// For a file that is spent bit by bit, until the machine restarts.
  ///@{
  Token issue_for_this_boot() const;
  void require(const Token& token, std::string_view remedy) const;

  /// Has `store` put a new token in the file, and then ends all others. A crash in between leaves
  /// the old and the new, of which the first to be renewed ends the other.
  void renew(Token token, std::string_view remedy,
             const std::function<void(const Token&)>& store) const;

  /// Removes the entry of a file that is used up.
  void forget(const Token& token) const;
  ///@}

  /// For a file that has one use, which may be repeated. Both are durable on return.
  ///@{
  Token issue(const Block& entry) const;

  /// Turns the token into a record of `use`, unless the entry has that already. A file that never
  /// had a token needs an entry with no other record.
  void settle(const Block& entry, const std::optional<Token>& token, Bytes use,
              std::string_view remedy) const;
  ///@}

 private:
  std::filesystem::path folder_;
};

}  // namespace halftree::file
