// Marks where something that came from secrets becomes public, such as the verdict of a check.
//
// It does nothing. The constant-time check replaces it, and so each call is a claim that the check
// takes on trust: give the reason beside it, unless it is plain.
#pragma once

#include "halftree/core/base/bytes.hpp"

namespace halftree::ct {

void declassify(Bytes bytes);

template <Plain T>
T declassified(T value) {
  declassify(bytes_in(value));
  return value;
}

}  // namespace halftree::ct
