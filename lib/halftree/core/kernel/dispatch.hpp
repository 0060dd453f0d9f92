// Which back end runs.
#pragma once

#include <string_view>
#include <vector>

#include "halftree/core/kernel/kernel.hpp"

namespace halftree::kernel {

/// The back ends that this processor runs, the fastest first. `portable` is always there.
std::vector<const Kernels*> supported();

/// The back end of that name. Throws BadInput if there is none, or if it does not run here.
const Kernels& named(std::string_view name);

/// The back end that HALFTREE_BACKEND names, or else the fastest. It is chosen once.
const Kernels& active();

}  // namespace halftree::kernel
