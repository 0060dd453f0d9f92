// The reader of Boolean circuits in Bristol Fashion.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "halftree/schemes/zk/program.hpp"

namespace halftree::zk {

inline constexpr uint32_t kMaxWires = uint32_t{1} << 26;

/// Gives each line in turn, blank ones too, and then nothing.
using LineSource = std::function<std::optional<std::string_view>()>;

/// Takes XOR, AND, INV, EQ, EQW and MAND. A BadInput starts with `name` and the line's number.
Netlist read_bristol(const LineSource& lines, const std::string& name);

}  // namespace halftree::zk
