#include "halftree/schemes/psi/last_serial.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <fstream>

#include "halftree/core/base/number.hpp"
#include "halftree/core/base/scope.hpp"
#include "halftree/io/file/output.hpp"
#include "halftree/io/file/state_folder.hpp"

namespace halftree::psi {
namespace {

namespace fs = std::filesystem;

// A record is a line with the serial and the digest, as inspect prints them.
Version version_in(const fs::path& path) {
  Version version;
  std::string digest;
  if (!(std::ifstream(path) >> version.serial >> digest) ||
      parse_number_vartime("0x" + digest, version.digest) != Parsed::ok) {
    return {};
  }
  std::ranges::reverse(version.digest);
  return version;
}

void raise_to(const Version& version, const fs::path& path) {
  const auto folder = file::Descriptor::open(path.parent_path(), O_RDONLY | O_DIRECTORY);
  folder.lock();
  if (!version.may_follow(version_in(path))) return;
  file::Output output(path, {.owner_only = false, .replace = true});
  output.write({bytes_of(concat(version.serial, " ", to_hex(version.digest), "\n"))});
  file::Output::publish(std::array{&output});
}

}  // namespace

LastSerial::LastSerial(const PublicKey& key, std::string address,
                       const std::optional<std::string>& cache) {
  for (char& letter : address)
    letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  const auto read_in = [&](const fs::path& folder) {
    const fs::path path = folder / concat(to_hex(bytes_in(key.id())), "@", address);
    records_.push_back({path, version_in(path)});
  };
  try {
    if (Scope::current().state_folder) read_in(file::state_folder("serials"));
  } catch (const SystemError& error) {
    trouble_ = error.what();
  }
  if (cache) read_in(*cache);
}

void LastSerial::require(const Manifest& current) const {
  uint64_t highest = 0;
  std::string names;
  for (const Record& record : records_) {
    if (current.version().may_follow(record.version)) continue;
    highest = std::max(highest, record.version.serial);
    names += concat(names.empty() ? "" : " and ", record.path.string());
  }
  if (names.empty()) return;
  throw CheckFailed(
      highest == current.serial
          ? concat("the server has changed its encoding, but kept serial ", highest)
          : concat("the server has gone back from serial ", highest, " to ", current.serial),
      "; tell its operator, name its version with `expect-digest`, or forget the "
      "other by removing ",
      names);
}

void LastSerial::raise(const Version& current,
                       const std::function<void(std::string_view)>& note) const {
  if (!trouble_.empty()) note(trouble_);
  for (const Record& record : records_) {
    try {
      if (record.version != current) raise_to(current, record.path);
    } catch (const Error& error) {
      note(error.what());
    }
  }
}

uint64_t LastSerial::tick(const PublicKey& key) {
  const LastSerial last(key, "made", std::nullopt);
  Version next{static_cast<uint64_t>(std::time(nullptr))};
  for (const Record& record : last.records_)
    next.serial = std::max(next.serial, record.version.serial + 1);
  last.raise(next, [](std::string_view /*cause*/) {});
  return next.serial;
}

}  // namespace halftree::psi
