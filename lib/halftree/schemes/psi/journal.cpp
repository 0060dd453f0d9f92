#include "halftree/schemes/psi/journal.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include "halftree/core/crypto/random.hpp"

namespace halftree::psi {
namespace {

constexpr size_t kNonceBytes = crypto_secretbox_NONCEBYTES;
constexpr size_t kSealBytes = kNonceBytes + crypto_secretbox_MACBYTES;
static_assert(sizeof(crypto::Digest) == crypto_secretbox_KEYBYTES);

file::Descriptor open_alone(const std::string& path) {
  const int number = open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (number < 0) throw_errno("cannot open ", path);
  file::Descriptor descriptor(number, path);
  if (!descriptor.size())
    throw BadInput(path, " is not a regular file; remove it, or give another `temp-dir`");
  // Some shared file systems have no locks at all.
  if (flock(number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw BadInput(path, " is in use by another psi-encode; wait for that, or stop it");
  return descriptor;
}

}  // namespace

Journal::Journal(std::string path) : path_(std::move(path)), input_(open_alone(path_)) {
  if (sodium_init() < 0) throw SystemError("libsodium failed to start");
  if (input_.size() == 0) {
    const file::ContainerWriter header(*this, {.kind = file::Kind::psi_journal, .version = 2});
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
  if (frame.size() > kSealBytes) {
    entries.resize(frame.size() - kSealBytes);
    const Bytes box = frame.subspan(kNonceBytes);
    if (crypto_secretbox_open_easy(entries.data(), box.data(), box.size(), frame.data(),
                                   digest.data()) == 0) {
      ++frames_;
      return true;
    }
  }
  is_recalling_ = false;
  if (ftruncate(input_.descriptor()->get(), static_cast<off_t>(start)) != 0)
    throw_errno("cannot shorten ", path_);
  return false;
}

void Journal::record(const crypto::Digest& digest, Bytes entries) {
  std::vector<uint8_t> frame(kSealBytes + entries.size());
  crypto::SystemRandom().fill(std::span(frame).first(kNonceBytes));
  crypto_secretbox_easy(&frame[kNonceBytes], entries.data(), entries.size(), frame.data(),
                        digest.data());
  container_.value().seal_frame(frames_++, frame, *this);
}

void Journal::remove(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) throw_errno("cannot remove ", path);
}

}  // namespace halftree::psi
