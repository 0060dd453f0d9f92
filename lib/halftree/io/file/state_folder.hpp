// Where halftree keeps what it must remember for a user from one run to the next.
#pragma once

#include <filesystem>
#include <string_view>

namespace halftree::file {

/// `halftree/NAME` under $XDG_STATE_HOME, or else under ~/.local/state. What is missing of it is
/// made, for its owner alone. Throws SystemError.
std::filesystem::path state_folder(std::string_view name);

}  // namespace halftree::file
