#include "halftree/io/file/state_folder.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "halftree/core/base/scope.hpp"

namespace halftree::file {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRemedy = "; set XDG_STATE_HOME to a folder that you can write and keep";

// As the XDG specification asks, a relative path counts as none.
bool is_absolute(const char* path) { return path != nullptr && *path == '/'; }

fs::path home() {
  if (const char* const set = std::getenv("HOME"); is_absolute(set)) return set;
  std::array<char, 16384> text{};
  passwd user{};
  passwd* found = nullptr;
  if (getpwuid_r(geteuid(), &user, text.data(), text.size(), &found) != 0 || found == nullptr ||
      !is_absolute(user.pw_dir)) {
    throw SystemError("HOME is not set", kRemedy);
  }
  return user.pw_dir;
}

// Sets errno on failure.
bool make_folders(const fs::path& folder) {
  const auto make = [&] { return mkdir(folder.c_str(), 0700) == 0 || errno == EEXIST; };
  return make() || (errno == ENOENT && make_folders(folder.parent_path()) && make());
}

}  // namespace

fs::path state_folder(std::string_view name) {
  const Scope::Folder& given = Scope::current().state_folder;
  if (!given)
    throw BadInput("this job is safe only if it can remember earlier ones; give it a state folder");
  const char* const set = std::getenv("XDG_STATE_HOME");
  const auto usual = [&] {
    return (is_absolute(set) ? set : home() / ".local/state") / "halftree";
  };
  fs::path folder = (given->empty() ? usual() : fs::path(*given)) / name;
  if (!make_folders(folder)) {
    const std::string cause = std::generic_category().message(errno);
    throw SystemError("cannot create ", folder.string(), ": ", cause,
                      given->empty() ? kRemedy : "");
  }
  return folder;
}

}  // namespace halftree::file
