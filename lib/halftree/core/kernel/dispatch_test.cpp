#include "halftree/core/kernel/dispatch.hpp"

#include <cstdlib>

#include "testing/catch.hpp"

namespace halftree::kernel {
namespace {

using namespace testing;

TEST_CASE("The back end that runs is the one asked for, or else the fastest", "[kernel][vectors]") {
  const char* const asked = std::getenv("HALFTREE_BACKEND");
  const std::string name = active().name;
  std::cout << "back end: " << name << '\n';
  CHECK(name == (asked != nullptr && *asked != '\0' ? asked : supported().front()->name));
}

TEST_CASE("Back ends are found by name", "[kernel]") {
  CHECK(supported().back() == &kPortable);
  for (const Kernels* kernels : supported()) CHECK(&named(kernels->name) == kernels);
  CHECK_THAT(refusal([] { named("abacus"); }), says("'abacus'") && says("portable"));
}

}  // namespace
}  // namespace halftree::kernel
