#include "halftree/io/file/marked_file.hpp"

#include <fcntl.h>

namespace halftree::file {
namespace {

Input open_regular(const std::string& path) {
  if (path != "-") {
    Input input(Descriptor::open(path, O_RDWR));
    if (input.size()) return input;
  }
  throw BadInput("it is no regular file, so its use cannot be marked in it");
}

}  // namespace

MarkedFile::MarkedFile(const std::string& path)
    : input_(open_regular(path)),
      lock_(*input_.descriptor()),
      container_(input_),
      mark_offset_(input_.consumed()) {}

void MarkedFile::write_mark(Bytes mark) const {
  expects(lock_.owns_lock(), "a mark is written under the lock");
  MemorySink frame;
  container_.seal_frame(0, mark, frame);
  descriptor().write_at(mark_offset_, frame.bytes);
  descriptor().sync();
}

}  // namespace halftree::file
