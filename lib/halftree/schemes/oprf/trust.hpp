// Which key a client takes from a server: one that it was given, or the one that it met first.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "halftree/io/file/output.hpp"
#include "halftree/schemes/oprf/client.hpp"

namespace halftree::oprf {

class Trust {
 public:
  /// Where the user's pin for a server lies, by its HOST:PORT.
  static std::string pin_for(std::string address);

  /// The server must have this key, which came from `source`.
  void expect(const PublicKey& key, std::string source);

  /// It must have the key in the file `path`. If there is no such file, `pin` will make it. Call it
  /// at most once.
  void expect_pinned(const std::string& path);

  /// Throws CheckFailed.
  void require(const Client& client) const;

  bool wants_pin() const { return new_pin_.has_value(); }
  const std::string& pin_path() const { return pin_path_; }

  /// Call it once an offline phase has passed, and before any output under its key. Says whether it
  /// made the pin. If another client has made it meanwhile, it requires that key.
  bool pin(const Client& client);

 private:
  void read_pin();

  std::vector<std::pair<PublicKey, std::string>> expected_;
  std::string pin_path_;
  std::optional<PublicKey> pinned_;
  std::optional<file::Output> new_pin_;
};

}  // namespace halftree::oprf
