#include "halftree/psi/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace halftree::psi {
namespace {

// What it holds ends up signed, so in a folder that others can write, it must be this user's own.
file::Descriptor open_own(const std::string& path) {
  const int number = open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (number < 0) throw_errno("cannot open ", path);
  file::Descriptor descriptor(number, path);
  struct stat status{};
  if (fstat(number, &status) != 0) throw_errno("cannot examine ", path);
  if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077) != 0)
    throw BadInput(path,
                   " is not a private file of your own; remove it, or give another --temp-dir");
  // Some shared file systems have no locks at all.
  if (flock(number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw BadInput(path, " is in use by another psi-encode; wait for that, or stop it");
  return descriptor;
}

}  // namespace

Journal::Journal(std::string path) : path_(std::move(path)), input_(open_own(path_)) {
  if (input_.size() == 0) {
    const file::ContainerWriter header(*this, {.kind = file::Kind::psi_journal});
    input_.descriptor()->sync();
    if (lseek(input_.descriptor()->get(), 0, SEEK_SET) != 0) throw_errno("cannot rewind ", path_);
  }
  try {
    container_.emplace(input_).require_kind({file::Kind::psi_journal}, "a journal");
  } catch (const BadInput&) {
    throw BadInput(path_, " is not psi-encode's journal, or is damaged; move it, and run again");
  }
}

bool Journal::recall(const crypto::Digest& digest, std::vector<uint8_t>& entries) {
  if (!is_recalling_) return false;
  const uint64_t start = input_.consumed();
  Bytes frame;
  try {
    frame = container_.value().next_frame().value_or(Bytes{});
  } catch (const BadInput&) {  // NOLINT(bugprone-empty-catch): the last run got this far.
  }
  if (frame.size() > digest.size() && std::ranges::equal(frame.first(digest.size()), digest)) {
    entries.assign(frame.begin() + sizeof digest, frame.end());
    ++frames_;
    return true;
  }
  is_recalling_ = false;
  if (ftruncate(input_.descriptor()->get(), static_cast<off_t>(start)) != 0)
    throw_errno("cannot shorten ", path_);
  return false;
}

void Journal::record(const crypto::Digest& digest, Bytes entries) {
  container_.value().seal_frame(frames_++, ByteWriter().write(digest).append(entries).bytes(),
                                *this);
}

void Journal::remove(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) throw_errno("cannot remove ", path);
}

}  // namespace halftree::psi
