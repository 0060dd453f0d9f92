#include "halftree/schemes/psi/tagging.hpp"

#include "testing/catch.hpp"
#include "testing/encodings.hpp"

namespace halftree::psi {
namespace {

using namespace testing;

// The source gives every item in one buffer, as a reader of files does.
Tags tags_of(const Texts& items, unsigned threads, Journal* journal = nullptr,
             uint64_t* recalled = nullptr, uint64_t key = 1) {
  size_t next = 0;
  std::string buffer;
  Tags tags;
  const uint64_t count = tag_items(
      {psi_key(key), false, threads, journal},
      [&]() -> std::optional<Item> {
        if (next == items.size()) return std::nullopt;
        return Item{buffer = items[next++]};
      },
      [&](const Entry& entry) { tags.push_back(entry.tag); });
  if (recalled != nullptr) *recalled = count;
  return tags;
}

TEST_CASE("Items are tagged in order, on either side of a job, on any threads", "[psi]") {
  Tags expected = plain_tags(psi_key(), numbered_items(1025));
  for (const size_t count : {1025, 1024, 1023, 1, 0}) {
    CAPTURE(count);
    expected.resize(count);
    CHECK(tags_of(numbered_items(count), 1 + count % 3) == expected);
  }
}

TEST_CASE("Empty, repeated and very long items are tagged like any other", "[psi]") {
  const std::string longest(size_t{1} << 20, 'x');
  const Texts items = {"", "a", longest, "a", "", longest + "y", ""};
  CHECK(tags_of(items, 2) == plain_tags(psi_key(), items));
}

TEST_CASE("A failure of the source or the sink ends the tagging", "[psi]") {
  const ItemSource endless = [] { return Item{"item"}; };
  const ItemSource broken = []() -> std::optional<Item> { throw BadInput("bad row"); };
  const EntryVisit full = [](const Entry&) { throw SystemError("full disk"); };
  CHECK_THROWS_AS(tag_items({psi_key(), false, 2}, broken, full), BadInput);
  CHECK_THROWS_AS(tag_items({psi_key(), false, 2}, endless, full), SystemError);
}

TEST_CASE("A journal gives back its jobs up to the first that is torn or differs", "[psi][large]") {
  const TempFolder folder;
  const std::string path = folder / "journal";
  Texts items = numbered_items(2 * 1024 + 5);
  const auto recalled_under = [&](uint64_t key) {
    Journal journal(path);
    uint64_t recalled = 0;
    REQUIRE(
        (tags_of(items, 2, &journal, &recalled, key) == tags_of(items, 2, nullptr, nullptr, key)));
    return recalled;
  };
  CHECK(recalled_under(1) == 0);
  CHECK(recalled_under(1) == items.size());
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
  CHECK(recalled_under(1) == 2048);
  items[1024] = "another";
  CHECK(recalled_under(1) == 1024);
  CHECK(recalled_under(1) == items.size());
  CHECK(recalled_under(2) == 0);
}

TEST_CASE("A journal takes over no other file, and none that is in use", "[psi]") {
  const TempFolder folder;
  const std::string other = folder.write("other", bytes_of("notes"));
  CHECK_THAT(refusal([&] { Journal{"/dev/null"}; }), says("is not a regular file"));
  CHECK_THAT(refusal([&] { Journal{other}; }), says("is not psi-encode's journal"));
  CHECK(folder.read("other") == "notes");
  std::filesystem::create_symlink(folder / "elsewhere", folder / "link");
  CHECK_THROWS_AS(Journal(folder / "link"), SystemError);
  const Journal first(folder / "journal");
  CHECK_THAT(refusal([&] { Journal{folder / "journal"}; }), says("in use"));
}

}  // namespace
}  // namespace halftree::psi
