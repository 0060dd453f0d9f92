// Stands in for libFuzzer under any compiler: it runs each file that it is given, once.
#include <filesystem>
#include <iostream>

#include "fuzz/fuzz.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that is a fault to show.
  for (const char* const path : std::span(argv + 1, argc - 1)) {
    const std::vector<uint8_t> input = halftree::cli::fuzz::read_file(path);
    halftree::expects(input.size() == std::filesystem::file_size(path), "an input can be read");
    std::cout << path << '\n' << std::flush;
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
}
