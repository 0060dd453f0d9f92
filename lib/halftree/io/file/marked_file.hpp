// A container whose first frame is a *mark* that changes in place, to record that something has
// been used. The mark lies within the disk's first sector, so it changes whole or not at all.
// A copy of the file has a mark of its own, and is stopped by the ledger, whose token is in the
// mark.
//
// Whatever is wrong with the file throws BadInput, whose message leaves the name to the caller.
#pragma once

#include <mutex>
#include <string>

#include "halftree/io/file/container.hpp"
#include "halftree/io/file/ledger.hpp"

namespace halftree::file {

/// The first format version whose marks have a token.
inline constexpr uint16_t kTokenVersion = 2;

template <Plain T>
struct Mark {
  T used;
  std::optional<Token> token;

  static size_t size_in(const Header& header) {
    return sizeof(T) + (header.version >= kTokenVersion ? sizeof(Token) : 0);
  }

  static Mark parse(Bytes payload, const Header& header) {
    ByteReader fields(payload);
    Mark mark{fields.read<T>(), {}};
    if (header.version >= kTokenVersion) mark.token = fields.read<Token>();
    fields.finish();
    return mark;
  }

  /// From the next frame.
  static Mark read(ContainerReader& container) {
    return parse(container.next_frame().value_or(Bytes{}), container.header());
  }

  std::vector<uint8_t> bytes() const {
    ByteWriter fields;
    fields.write(used);
    if (token) fields.write(*token);
    return fields.release();
  }
};

class MarkedFile {
 public:
  /// Opens a regular file for reading and writing, takes its lock, and reads its header.
  explicit MarkedFile(const std::string& path);

  /// Its next frame is the mark.
  ContainerReader& container() { return container_; }
  const ContainerReader& container() const { return container_; }
  const Input& input() const { return input_; }

  const Descriptor& descriptor() const { return *input_.descriptor(); }

  /// Between processes. Hold it while the mark is read, and until it is written.
  std::unique_lock<const Descriptor>& lock() { return lock_; }

  /// What is on disk now.
  template <Plain T>
  Mark<T> read_mark() const {
    std::vector<uint8_t> bytes(kFrameOverhead + Mark<T>::size_in(container_.header()));
    descriptor().read_at(mark_offset_, bytes);
    const std::optional<Frame> frame = container_.open_frame(bytes);
    if (!frame || frame->is_end) throw BadInput("its mark is damaged (the checksum fails)");
    return Mark<T>::parse(frame->payload, container_.header());
  }

  /// It is durable on return.
  void write_mark(Bytes mark) const;

 private:
  Input input_;
  std::unique_lock<const Descriptor> lock_;
  ContainerReader container_;
  uint64_t mark_offset_;
};

/// The next frame, which must be exactly one value.
template <Plain T>
T read_frame_of(ContainerReader& container) {
  ByteReader frame(container.next_frame().value_or(Bytes{}));
  const T value = frame.read<T>();
  frame.finish();
  return value;
}

}  // namespace halftree::file
