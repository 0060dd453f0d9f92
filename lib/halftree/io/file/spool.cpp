#include "halftree/io/file/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "halftree/core/base/bits.hpp"
#include "halftree/core/base/scope.hpp"
#include "halftree/core/crypto/random.hpp"

namespace halftree::file {
namespace {

constexpr size_t kWriteBytes = size_t{128} << 10;

Descriptor temporary_file(const std::string& folder, std::string_view advice = {}) {
  const std::string name = concat("a temporary file in ", folder, advice);
  std::string path = folder + "/.halftree-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw_errno("cannot create ", name);
  unlink(path.c_str());
  return {descriptor, name};
}

// Nothing if the scope allows none.
std::optional<Descriptor> temporary_file_in_scope(const char* usual) {
  const Scope::Folder& folder = Scope::current().temp_folder;
  if (!folder) return std::nullopt;
  if (!folder->empty()) return temporary_file(*folder);
  const char* const variable = std::getenv("TMPDIR");
  return temporary_file(variable != nullptr && *variable != '\0' ? variable : usual,
                        " (set TMPDIR to move it)");
}

// XORs `bytes` with the key stream from `offset` on.
void apply_pad(const crypto::Aes& cipher, uint64_t offset, MutableBytes bytes) {
  Secret<std::array<Block, 128>> pad;
  while (!bytes.empty()) {
    const size_t skipped = offset % sizeof(Block);
    const size_t size = std::min(bytes.size(), sizeof(*pad) - skipped);
    cipher.encrypt_counters(offset / sizeof(Block),
                            std::span(*pad).first(ceil_div(skipped + size, sizeof(Block))));
    xor_bits(bytes.data(), 0, bytes_in(*pad).data(), 8 * skipped, 8 * size);
    offset += size;
    bytes = bytes.subspan(size);
  }
}

}  // namespace

Spool Spool::in_folder(const std::string& folder) {
  Spool spool;
  spool.use_temporary(temporary_file(folder));
  return spool;
}

Spool Spool::lasting() {
  Spool spool;
  spool.usual_folder_ = "/var/tmp";
  return spool;
}

Spool::Spool(Input input) {
  const uint64_t size = input.size().value_or(0);
  if (size > 0 && input.descriptor() == nullptr) {
    lent_ = input.window();
    size_ = lent_.size();
    return;
  }
  // Files under /proc claim a size of 0.
  if (const auto offset = size > 0 ? input.descriptor()->offset() : std::nullopt) {
    file_ = Descriptor::duplicate(input.descriptor()->get(), input.name());
    start_ = *offset - input.window().size();
    size_ = size - std::min(size, start_);
    return;
  }
  while (!input.peek(1).empty()) {
    append(input.window());
    input.consume(input.window().size());
  }
}

void Spool::use_temporary(Descriptor file) {
  Secret<std::array<uint8_t, 32>> key;
  crypto::SystemRandom().fill(*key);
  cipher_.emplace(*key);
  file_ = std::move(file);
}

void Spool::spill(uint64_t offset, Bytes bytes) {
  for (size_t done = 0; done < bytes.size(); done += kWriteBytes) {
    const MutableBytes piece = memory_.room(std::min(kWriteBytes, bytes.size() - done));
    copy_bytes(piece.data(), bytes.subspan(done, piece.size()));
    apply_pad(cipher_.value(), offset + done, piece);
    file_->write({piece});
  }
}

void Spool::append(Bytes bytes) {
  if (!file_ && size_ + bytes.size() > kMemoryBytes) {
    if (std::optional<Descriptor> file = temporary_file_in_scope(usual_folder_)) {
      use_temporary(std::move(*file));
      spill(0, std::exchange(memory_, {}));
    }
  }
  if (file_) {
    spill(size_, bytes);
  } else {
    memory_.append(bytes);
  }
  size_ += bytes.size();
}

void Spool::read(uint64_t offset, MutableBytes into) const {
  expects(offset <= size_ && into.size() <= size_ - offset, "a spool is read within its size");
  if (file_) {
    file_->read_at(start_ + offset, into);
    if (cipher_) apply_pad(*cipher_, offset, into);
  } else {
    copy_bytes(into.data(), (lent_.empty() ? Bytes(memory_) : lent_).subspan(offset, into.size()));
  }
}

}  // namespace halftree::file
