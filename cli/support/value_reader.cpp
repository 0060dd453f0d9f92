#include "support/value_reader.hpp"

#include <algorithm>

#include "halftree/base/bits.hpp"
#include "halftree/file/armor.hpp"
#include "halftree/file/container.hpp"
#include "support/fields.hpp"
#include "support/npy.hpp"

namespace halftree::cli {
namespace {

constexpr size_t kMaxTextVectorBytes = size_t{256} << 10;

std::string why_not_shares(file::Kind kind) {
  using file::Kind;
  if (kind == Kind::dpf_key || kind == Kind::dcf_key) {
    return "it holds keys, not shares; run dpf-eval on it first";
  }
  if (kind == Kind::cot || kind == Kind::random_ot || kind == Kind::vole) {
    return "it holds correlations, not shares; test a pair with check, or take a part with export";
  }
  return concat("it is of the kind ", name_of(kind), ", not shares; give the output of dpf-eval");
}

}  // namespace

void ValueReader::refuse_other_files() {
  const Bytes start = input_.peek(1);
  if (file::has_magic(start)) {
    located([&] { return input_.name(); },
            [&] { throw BadInput(why_not_shares(file::ContainerReader(input_).header().kind)); });
  }
  if (text_of(start).starts_with(file::kArmorPrefix)) {
    throw BadInput(input_.name(), ": ", why_not_shares(file::Kind::dpf_key));
  }
  if (format_ != Format::npy && text_of(start).starts_with(kNpyMagic)) {
    throw BadInput(input_.name(), ": it is an npy file; use --format npy");
  }
}

size_t ValueReader::available() {
  if (place_ == count_) {
    place_ = count_ = 0;
    if (format_ == Format::text) {
      read_text();
    } else {
      located([&] { return input_.name(); },
              [&] { format_ == Format::raw ? read_raw() : read_npy(); });
    }
  }
  return count_ - place_;
}

void ValueReader::read_text() {
  const size_t size = group_.bytes();
  const MutableBytes elements = elements_.room(kMaxTextVectorBytes);
  for (; (count_ + 1) * size <= elements.size(); ++count_) {
    const auto line = lines_.next_filled(count_ == 0 ? Wait::yes : Wait::no);
    if (!line) break;
    located([&] { return lines_.place(); },
            [&] {
              if (line->find('\0') != std::string_view::npos)
                throw BadInput("it is not text; check --format");
              Fields fields(*line);
              parse_element(fields.first(), group_, "the share",
                            elements.subspan(count_ * size, size));
              if (fields.next())
                throw BadInput("it has more than one number; a share file has one a line");
            });
  }
  if (group_.bits() == 1) pack_bits(elements.first(count_), elements.data());
  vector_ = elements;
}

// Up to `most` items of those that have arrived, and at least one unless the input has ended.
Bytes ValueReader::whole_items(size_t item_bytes, uint64_t most) {
  const Bytes held = input_.peek(item_bytes);
  if (!held.empty() && held.size() < item_bytes) {
    throw BadInput("it ends inside a value of ", item_bytes, " bytes; it is cut, or check --group");
  }
  const Bytes items = held.first(std::min<uint64_t>(held.size() / item_bytes, most) * item_bytes);
  input_.consume(items.size());
  return items;
}

void ValueReader::read_raw() {
  vector_ = whole_items(group_.bytes(), UINT64_MAX);
  count_ = 8 * vector_.size() / group_.bits();
  if (group_.bits() > 1 && !group_.contains(vector_)) {
    throw BadInput("a value is too large for the group ", group_.name(), "; check --group");
  }
}

void ValueReader::read_npy() {
  if (!npy_left_) npy_left_ = read_npy_header(input_, group_);
  if (*npy_left_ == 0) {
    if (!input_.peek(1).empty()) throw BadInput("bytes follow its array; get another copy");
    return;
  }
  const size_t item_bytes = npy_item_bytes(group_);
  const size_t size = group_.bytes();
  vector_ = whole_items(item_bytes, *npy_left_);
  if (vector_.empty()) throw BadInput("it is cut short; get a whole copy");
  count_ = vector_.size() / item_bytes;
  *npy_left_ -= count_;

  uint8_t excess = 0;
  if (item_bytes > size) {
    const MutableBytes elements = elements_.room(count_ * size);
    for (size_t i = 0; i < count_; ++i) {
      const Bytes item = vector_.subspan(i * item_bytes, item_bytes);
      copy_bytes(&elements[i * size], item.first(size));
      for (const uint8_t byte : item.subspan(size)) excess |= byte;
    }
    vector_ = elements;
  }
  if (excess != 0 || !group_.contains(vector_)) {
    throw BadInput("a value is too large for the group ", group_.name(), "; check --group");
  }
  if (group_.bits() == 1) {
    pack_bits(vector_, elements_.room(count_).data());
    vector_ = elements_;
  }
}

}  // namespace halftree::cli
