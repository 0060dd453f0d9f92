#include "halftree/io/file/ledger.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

#include "halftree/core/base/number.hpp"
#include "halftree/core/crypto/hash.hpp"
#include "halftree/core/crypto/random.hpp"
#include "halftree/io/file/input.hpp"
#include "halftree/io/file/state_folder.hpp"

namespace halftree::file {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUsed =
    "it is a copy or a backup of a state that has been used since, and a second use would give "
    "away its secrets; ";

bool is_there(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

fs::path within(const fs::path& folder, const Block& name) {
  return folder / to_hex(bytes_in(name));
}

Block fresh_name() { return crypto::SystemRandom().draw<Block>(); }

Block this_boot() {
  Input id = Input::open("/proc/sys/kernel/random/boot_id");
  return crypto::block_of(crypto::Sha256("halftree boot").append(id.peek(64)).finish());
}

Descriptor create(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) throw_errno("cannot create ", path.string());
  return {descriptor, path};
}

// The file must be open for writing: a container then has its own, and not that of its image.
Block stamp_of(const Descriptor& file, const Block& boot) {
  struct statx status{};
  if (statx(file.get(), "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status) != 0) {
    throw_errno("cannot read ", file.name());
  }
  // The time of change cannot be set either, but even chmod moves it.
  const statx_timestamp birth =
      (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : status.stx_ctime;
  crypto::Sha256 hash("halftree token");
  hash.write(status.stx_ino).write(status.stx_size).write(birth.tv_sec).write(birth.tv_nsec);
  // A restart can number the devices anew.
  if (boot != Block{}) hash.write(status.stx_dev_major).write(status.stx_dev_minor);
  return crypto::block_of(hash.finish());
}

// Changes a token's stamp, for any hard link that a backup has made to it.
void spoil(const Descriptor& file) {
  if (ftruncate(file.get(), 1) != 0) throw_errno("cannot write ", file.name());
}

// An entry's folder, locked.
class Entry {
 public:
  static Entry make(const fs::path& ledger, const Block& id) {
    const fs::path path = within(ledger, id);
    if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) {
      throw_errno("cannot create ", path.string());
    }
    return {ledger, id};
  }

  static Entry find(const fs::path& ledger, const Block& id, std::string_view remedy) {
    if (is_there(within(ledger, id))) return {ledger, id};
    throw BadInput("it has no entry in ", ledger.string(),
                   ", so a copy of it may have been used; use it only as the user, on the machine "
                   "and with the XDG_STATE_HOME that made it, or ",
                   remedy);
  }

  const fs::path& path() const { return path_; }

  Token mint(const Block& boot) const {
    const Block name = fresh_name();
    return {id_, name, stamp_of(create(within(path_, name)), boot), boot};
  }

  void require(const Token& token, std::string_view remedy) const {
    if (token.boot != Block{} && token.boot != this_boot()) {
      throw BadInput("it is from before a restart, or from another machine, so it cannot be told ",
                     "from a restored copy; ", remedy);
    }
    const fs::path file = within(path_, token.name);
    if (!is_there(file)) throw BadInput(kUsed, remedy);
    if (stamp_of(Descriptor::open(file, O_RDWR), token.boot) != token.stamp) {
      throw BadInput("its entry in ", path_.parent_path().string(),
                     " is a copy or a restored backup, so it may have been used since; ", remedy);
    }
  }

  std::vector<fs::path> files() const {
    try {
      return {fs::directory_iterator(path_), fs::directory_iterator()};
    } catch (const fs::filesystem_error& error) {
      throw SystemError("cannot read ", path_.string(), ": ", error.code().message());
    }
  }

  void sync(const Descriptor& file) const {
    file.sync();
    folder_.sync();
    Descriptor::open(path_.parent_path(), O_RDONLY | O_DIRECTORY).sync();
  }

 private:
  Entry(const fs::path& ledger, const Block& id)
      : id_(id),
        path_(within(ledger, id)),
        folder_(Descriptor::open(path_, O_RDONLY | O_DIRECTORY)) {
    folder_.lock();
  }

  Block id_;
  fs::path path_;
  Descriptor folder_;
};

}  // namespace

Ledger Ledger::of_user() {
  const fs::path folder = state_folder("ledger");
  if (access(folder.c_str(), W_OK) != 0) throw_errno("cannot write ", folder.string());
  return Ledger(folder);
}

// Nothing is synced for these tokens, as whatever loses a write also ends them.
Token Ledger::issue_for_this_boot() const {
  return Entry::make(folder_, fresh_name()).mint(this_boot());
}

void Ledger::require(const Token& token, std::string_view remedy) const {
  Entry::find(folder_, token.entry, remedy).require(token, remedy);
}

void Ledger::renew(Token token, std::string_view remedy,
                   const std::function<void(const Token&)>& store) const {
  const Entry entry = Entry::find(folder_, token.entry, remedy);
  entry.require(token, remedy);
  const std::vector<fs::path> old = entry.files();
  store(entry.mint(this_boot()));
  for (const fs::path& file : old) {
    spoil(Descriptor::open(file, O_RDWR));
    if (unlink(file.c_str()) != 0) throw_errno("cannot remove ", file.string());
  }
}

void Ledger::forget(const Token& token) const {
  std::error_code only_litter;
  fs::remove_all(within(folder_, token.entry), only_litter);
}

Token Ledger::issue(const Block& entry) const {
  const Entry made = Entry::make(folder_, entry);
  const Token token = made.mint({});
  made.sync(Descriptor::open(within(made.path(), token.name), O_RDWR));
  return token;
}

void Ledger::settle(const Block& entry, const std::optional<Token>& token, Bytes use,
                    std::string_view remedy) const {
  const Entry held = token ? Entry::find(folder_, entry, remedy) : Entry::make(folder_, entry);
  const fs::path record = held.path() / to_hex(use);
  if (!is_there(record)) {
    if (token) {
      held.require(*token, remedy);
      if (std::rename(within(held.path(), token->name).c_str(), record.c_str()) != 0) {
        throw_errno("cannot create ", record.string());
      }
    } else if (!held.files().empty()) {
      throw BadInput(kUsed, remedy);
    }
  }
  const Descriptor file = create(record);
  spoil(file);
  held.sync(file);
}

}  // namespace halftree::file
