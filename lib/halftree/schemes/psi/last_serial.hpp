// The latest version that a server has shown this user, so that it cannot go back unnoticed.
//
// It is kept for each key and address, as one key may serve two sets at two addresses. A cache's
// folder has a record too, since in a container that may be all that lasts.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "halftree/schemes/psi/manifest.hpp"

namespace halftree::psi {

class LastSerial {
 public:
  /// Reads the records. Do that before connecting, or another client may meanwhile record a version
  /// that came after this one's. `address` is HOST:PORT.
  LastSerial(const PublicKey& key, std::string address, const std::optional<std::string>& cache);

  /// Throws CheckFailed if the server's `current` version may not follow a record.
  void require(const Manifest& current) const;

  /// Lowers no record. `note` is told why one cannot be kept, which fails nothing.
  void raise(const Version& current, const std::function<void(std::string_view)>& note) const;

  /// The Unix time, or else one more than this user was last given for `key`. So two versions that
  /// are made within a second are still in order.
  static uint64_t tick(const PublicKey& key);

 private:
  struct Record {
    std::filesystem::path path;
    Version version;
  };

  std::vector<Record> records_;
  std::string trouble_;  // With the state folder.
};

}  // namespace halftree::psi
