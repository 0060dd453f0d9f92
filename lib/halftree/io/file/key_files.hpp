// Tells the files whose loss cannot be made good by running a command again.
#pragma once

#include <optional>
#include <string>

#include "halftree/io/file/container.hpp"

namespace halftree::file {

/// Whether `path` is a regular file that cannot be read, is halftree's own but not of the kind
/// `renewed`, is a private key in DER, or has one as text in its first MiB: halftree's, PEM,
/// OpenPGP, SSH or age.
bool is_protected(const std::string& path, std::optional<Kind> renewed = std::nullopt);

}  // namespace halftree::file
