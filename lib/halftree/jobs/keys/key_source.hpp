// Keys of all four kinds from users' files, binary or text, in bounded memory.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "halftree/io/file/armor.hpp"
#include "halftree/io/file/source.hpp"
#include "halftree/io/items/lines.hpp"
#include "halftree/schemes/fss/key_file.hpp"

namespace halftree::jobs {

/// Whether `input` starts as a container does, or is empty; if not, it can only be text.
bool is_binary(file::Input& input);

/// The keys of one file. Errors name the file, and for text the line.
class KeyFile {
 public:
  /// Reads as far as the parameters of the first key.
  explicit KeyFile(file::Input input);
  KeyFile(const KeyFile&) = delete;
  KeyFile& operator=(const KeyFile&) = delete;
  ~KeyFile() = default;

  /// Those of the keys last given, or before that of the first.
  const fss::KeyParameters& parameters() const { return *parameters_; }

  /// The next keys that share their parameters, valid until the next call. It waits for one key at
  /// most. Gives nothing at the end.
  std::optional<fss::Keys> next();

  /// Before `next`: the first key, if it is for many points.
  const fss::MultiKey* multi() const;

  /// Where the keys last given start, for messages.
  std::string place() const;
  /// The line of the ith of those, or in a binary file its number from 1.
  uint64_t number(size_t i) const { return reader_ ? keys_before_ + i + 1 : line_numbers_[i]; }
  /// "FILE, line " or "FILE, key ", to go before a number.
  std::string numbering() const { return input_.name() + (reader_ ? ", key " : ", line "); }

  const file::Input& input() const { return input_; }

  /// The header of the first key of a text file.
  const file::Header& first_header() const { return first_header_; }

 private:
  bool read_line(items::Wait wait);
  void decode(std::string_view line);

  file::Input input_;
  std::optional<fss::KeyParameters> parameters_;

  std::optional<file::ContainerReader> container_;
  std::optional<fss::KeyReader> reader_;

  items::LineReader lines_{input_, {.remedy = "it is not a halftree file, or is damaged"}};
  file::Armor armor_;
  std::optional<fss::Keys> pending_;  // The last line's keys, which lie in armor_'s buffer.
  file::Header first_header_{};
  std::vector<uint64_t> line_numbers_{1};
  uint64_t keys_before_ = 0;
  uint64_t keys_given_ = 0;
  SecretBytes batch_;
};

/// The keys of several files, one after another. All must have one domain and one group.
class KeySource {
 public:
  explicit KeySource(std::vector<file::Source> sources);

  /// Those of the first file.
  const fss::KeyParameters& first() const { return first_; }
  const fss::Shape& shape() const { return first_.shape; }

  /// Before `take`: refuses from now on any key that is not for keywords as the first is. Returns
  /// the byte of their normalisation.
  uint8_t expect_keywords();

  /// At least one key and at most `most`, valid until the next call. Nothing at the end.
  std::optional<fss::Keys> take(size_t most);

  /// Where those keys stand among all the files' lines and keys, and what to call such a position.
  ///@{
  std::span<const uint64_t> positions() const { return positions_; }
  std::string place_of(uint64_t position) const;
  ///@}

  /// Returns the last `count` keys of those just taken.
  void put_back(size_t count) { taken_ -= count; }

  /// How many keys are left for certain. It waits for one at most.
  size_t least_count();

  /// About how many keys there are in all, or 0 if that is unknown.
  double estimated_count() const;

 private:
  void require_keywords(const fss::Keys& keys) const;

  std::optional<uint8_t> keywords_;
  std::vector<file::Source> sources_;
  size_t current_ = 0;
  std::unique_ptr<KeyFile> file_;
  fss::KeyParameters first_;
  std::optional<fss::Keys> keys_;
  size_t taken_ = 0;
  uint64_t keys_in_file_ = 0;
  std::vector<uint64_t> positions_;
  std::map<uint64_t, std::string> numberings_;  // By the position that comes before each file.
};

}  // namespace halftree::jobs
