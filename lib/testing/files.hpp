// Temporary folders, pipes, and containers in memory.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "halftree/io/file/container.hpp"
#include "halftree/io/file/descriptor.hpp"
#include "testing/buffer.hpp"

namespace halftree::testing {

/// A fresh folder, which is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  std::string operator/(const std::string& name) const { return path_ / name; }

  /// The names in it, hidden ones too, in order and with spaces between.
  std::string listing() const;

  /// Makes a file, and returns its path.
  std::string write(const std::string& name, Bytes contents) const;
  std::string read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

/// The reading end and the writing end.
std::pair<file::Descriptor, file::Descriptor> make_pipe();

/// A container with the given frames, each of which claims `records_per_frame` records.
Buffer container_of(const file::Header& header, const std::vector<Buffer>& frames,
                    uint64_t records_per_frame = 1);

/// Reads a container that lies in memory.
struct MemoryReader {
  explicit MemoryReader(Buffer file) : bytes(std::move(file)) {}

  Buffer bytes;
  file::Input input{Bytes(bytes)};
  file::ContainerReader container{input};
};

}  // namespace halftree::testing
