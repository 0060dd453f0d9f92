#include "halftree/schemes/psi/copies.hpp"

#include "testing/catch.hpp"
#include "testing/encodings.hpp"

namespace halftree::psi {
namespace {

using namespace testing;

Buffer version(uint64_t serial) {
  file::MemorySink sink;
  write_encoding(sink, psi_key(), {.key = psi_key().public_key(), .serial = serial, .capacity = 9},
                 source_of(sorted_tags(9)));
  return copy_of(sink.bytes);
}

TEST_CASE("A fetched encoding is kept only if all of it is the announced one", "[psi]") {
  Unsealed sent(version(1));
  std::string words = "a page is not the signed one";
  SECTION("an altered page") { sent.frames[0][5] ^= 1; }
  SECTION("another version") {
    sent = Unsealed(version(2));
    words = "another encoding than the one that it announced";
  }
  const TempFolder folder;
  {
    Cache cache(folder / "", psi_key().public_key());
    cache.write({sent.sealed()});
    CHECK_THAT(refusal<CheckFailed>([&] { cache.keep(open_encoding(version(1)).manifest()); }),
               says(words));
  }
  CHECK(folder.listing().empty());
}

TEST_CASE("A slow fetch does not replace the newer copy of a quick one", "[psi]") {
  const TempFolder folder;
  Cache slow(folder / "", psi_key().public_key());
  Cache quick(folder / "", psi_key().public_key());
  slow.write({version(1)});
  quick.write({version(2)});
  const Manifest newer = open_encoding(version(2)).manifest();
  quick.keep(newer);
  CHECK(slow.keep(open_encoding(version(1)).manifest())->manifest().serial == 1);
  CHECK(quick.find(newer, [](std::string_view) {}) != nullptr);
}

}  // namespace
}  // namespace halftree::psi
