#include "halftree/core/base/declassify.hpp"

// It is alone in its file, so that a linker passes this over for another.
void halftree::ct::declassify(Bytes /*bytes*/) {}
