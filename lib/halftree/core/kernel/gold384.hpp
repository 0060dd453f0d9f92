// Kernels::square_gold384, which has no use for lanes. One version is plain, and one needs BMI2 and
// ADX. Neither is compiled with flags beyond the baseline.
#pragma once

#include <cstddef>
#include <cstdint>

namespace halftree::kernel {

void square_gold384_plain(uint64_t* elements, size_t count, unsigned times);
void square_gold384_adx(uint64_t* elements, size_t count, unsigned times);

}  // namespace halftree::kernel
