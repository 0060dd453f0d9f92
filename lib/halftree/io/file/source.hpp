// An input that is not yet open: a file, or bytes that the caller holds.
#pragma once

#include "halftree/io/file/input.hpp"

namespace halftree::file {

struct Source {
  Source(std::string path) : name(std::move(path)) {}  // NOLINT(google-explicit-constructor)
  Source(std::string title, Bytes held) : name(std::move(title)), bytes(held) {}

  Input open() const { return bytes ? Input(*bytes, name) : Input::open(name); }

  std::string name;  ///< The path, or what messages call the bytes.
  std::optional<Bytes> bytes;
};

}  // namespace halftree::file
