// Runs the tests on the back end that HALFTREE_BACKEND names.
#define CATCH_CONFIG_RUNNER
#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "halftree/core/kernel/dispatch.hpp"
#include "testing/catch.hpp"

int main(int argc, char** argv) {
  try {
    halftree::kernel::active();
  } catch (const halftree::BadInput& error) {
    // A misspelt name must not pass for a back end that this processor lacks.
    constexpr std::array<std::string_view, 3> kOptional = {"aesni", "vaes", "neon"};
    if (std::ranges::count(kOptional, std::getenv("HALFTREE_BACKEND")) == 0) {
      std::cerr << error.what() << '\n';
      return EXIT_FAILURE;
    }
    halftree::testing::report_skip(error.what());
    return EXIT_SUCCESS;
  }
  return Catch::Session().run(argc, argv);
}
