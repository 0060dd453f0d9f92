#include "halftree/schemes/psi/entry_sorter.hpp"

#include <map>
#include <set>

#include "halftree/schemes/psi/label.hpp"
#include "testing/catch.hpp"
#include "testing/encodings.hpp"

namespace halftree::psi {
namespace {

using namespace testing;

void check_sorting(const Tags& tags, uint64_t memory_bytes, file::Spool overflow = {}) {
  CAPTURE(tags.size(), memory_bytes);
  EntrySorter sorter(memory_bytes, std::move(overflow));
  for (const Tag tag : tags) sorter.add({tag});
  const std::set<Tag> distinct(tags.begin(), tags.end());
  for (int pass = 0; pass < 2; ++pass) {
    Tags sorted;
    for_each_entry(sorter.sorted(), [&](const Entry& entry) { sorted.push_back(entry.tag); });
    REQUIRE(sorted == Tags(distinct.begin(), distinct.end()));
  }
}

TEST_CASE("Tags are sorted in any memory, on either side of a run and of a read", "[psi]") {
  for (const size_t count : {0, 1, 2, 3, 63, 64, 65, 127, 128, 129, 256, 257, 1000}) {
    for (const size_t memory : {0, 16, 47, 64 * 16, 128 * 16, 1 << 20}) {
      check_sorting(SeededRandom(count).points(128, count), memory);
    }
  }
}

TEST_CASE("A tag is given once, though it repeats within runs and across them", "[psi]") {
  const size_t memory = GENERATE(16, 64, 4096, 1 << 20);
  check_sorting(SeededRandom().points(6, 1000), memory);
  check_sorting(Tags(300, 0), memory);
  check_sorting({~Tag{0}, 0, Tag{1} << 64, 1, ~Tag{0}, Tag{1} << 127, 0, Tag{1} << 64}, memory);
}

TEST_CASE("Runs that do not overlap are merged, from a file that has no name", "[psi]") {
  const TempFolder folder;
  Tags tags = sorted_tags(3000);
  check_sorting(tags, 4096, file::Spool::in_folder(folder / ""));
  std::ranges::reverse(tags);
  check_sorting(tags, 4096, file::Spool::in_folder(folder / ""));
  CHECK(folder.listing() == "");
}

TEST_CASE("Seals of any length follow their tags, each once, in one order", "[psi]") {
  const size_t memory = GENERATE(1, 4096, 1 << 24);
  SeededRandom random;
  EntrySorter sorter(memory, {}, true);
  std::map<std::pair<Tag, crypto::Digest>, Buffer> due;
  for (size_t row = 0; row < 600; ++row) {
    const Tag tag = random.below(100);
    const size_t size = kSealOverhead + (tag % 50 == 0 ? kMaxLabelBytes : tag % 40);
    const Buffer seal(size, static_cast<uint8_t>(random.below(4)));
    const LabelKey wrapped_key{static_cast<uint8_t>(tag)};
    sorter.add({tag, seal, wrapped_key});
    crypto::Sha256 order("halftree PSI label order");
    due[{tag, order.write(wrapped_key).append(slice(seal, 0, 16)).finish()}] = seal;
  }
  auto next = due.begin();
  for_each_entry(sorter.sorted(), [&](const Entry& entry) {
    REQUIRE(next != due.end());
    REQUIRE((entry.tag == next->first.first && copy_of(entry.seal) == next->second));
    REQUIRE(entry.wrapped_key == LabelKey{static_cast<uint8_t>(entry.tag)});
    ++next;
  });
  CHECK(next == due.end());
}

}  // namespace
}  // namespace halftree::psi
