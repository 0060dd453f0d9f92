// A container that a job reads beside others, so that each error must name its file.
#pragma once

#include <string>
#include <utility>

#include "halftree/io/file/armor.hpp"
#include "halftree/io/file/container.hpp"
#include "halftree/io/file/source.hpp"

namespace halftree::jobs {

class ContainerFile {
 public:
  /// Reads the header.
  explicit ContainerFile(file::Input input)
      : input_(std::move(input)), container_(named([&] { return read_header(input_); })) {}
  explicit ContainerFile(const file::Source& source) : ContainerFile(source.open()) {}
  ContainerFile(const ContainerFile&) = delete;
  ContainerFile& operator=(const ContainerFile&) = delete;
  ~ContainerFile() = default;

  const file::Input& input() const { return input_; }
  file::ContainerReader& container() { return container_; }
  const file::Header& header() const { return container_.header(); }

  /// What T::read makes of it.
  template <class T>
  T read() {
    return named([&] { return T::read(container_); });
  }

  /// Runs `action`, and puts this file's name before the message of any BadInput.
  template <class Read>
  auto named(Read&& action) -> decltype(action()) {
    return located([&] { return input_.name(); }, action);
  }

 private:
  static file::ContainerReader read_header(file::Input& input) {
    if (text_of(input.peek(file::kArmorPrefix.size())).starts_with(file::kArmorPrefix)) {
      throw BadInput(
          "it holds keys as text, and this job reads only binary files; make those with `out`");
    }
    return file::ContainerReader(input);
  }

  file::Input input_;
  file::ContainerReader container_;
};

template <class T>
T read_file(const file::Source& source) {
  return ContainerFile(source).read<T>();
}

}  // namespace halftree::jobs
