#include "halftree/schemes/psi/entry.hpp"

#include <algorithm>
#include <memory>

namespace halftree::psi {
namespace {

class Merger {
 public:
  explicit Merger(std::vector<EntrySource> sources)
      : sources_(std::move(sources)), fronts_(sources_.size()) {
    for (size_t source = 0; source < sources_.size(); ++source) advance(source);
  }

  std::optional<Entry> next() {
    while (!heap_.empty() && fronts_[heap_[0].source].rank() == given_) advance(pop());
    if (heap_.empty()) return std::nullopt;
    const Entry& entry = fronts_[heap_[0].source];
    given_ = entry.rank();
    return entry;
  }

 private:
  struct Front {
    Tag tag;
    size_t source;
  };

  auto later() const {
    return [this](const Front& a, const Front& b) {
      return a.tag != b.tag ? b.tag < a.tag : fronts_[b.source].rank() < fronts_[a.source].rank();
    };
  }

  void advance(size_t source) {
    const std::optional<Entry> entry = sources_[source]();
    if (!entry) return;
    fronts_[source] = *entry;
    heap_.push_back({entry->tag, source});
    std::ranges::push_heap(heap_, later());
  }

  size_t pop() {
    std::ranges::pop_heap(heap_, later());
    const size_t source = heap_.back().source;
    heap_.pop_back();
    return source;
  }

  std::vector<EntrySource> sources_;
  std::vector<Entry> fronts_;
  std::vector<Front> heap_;
  std::optional<Rank> given_;
};

crypto::Digest order_of(const Rank& rank) {
  return crypto::Sha256("halftree PSI label order")
      .write(rank.wrapped_key)
      .write(rank.nonce)
      .finish();
}

}  // namespace

bool Rank::operator<(const Rank& other) const {
  if (tag != other.tag) return tag < other.tag;
  return *this != other && order_of(*this) < order_of(other);
}

Entry Entry::read(ByteReader& reader, bool has_labels, bool is_version_1) {
  Entry entry{reader.read<Tag>()};
  if (!has_labels) return entry;
  if (is_version_1) {
    reader.read<uint64_t>();  // A line number.
  } else {
    entry.wrapped_key = reader.read<LabelKey>();
  }
  const size_t size = reader.read<uint16_t>();
  if (size < kSealOverhead || size > seal_bytes(kMaxLabelBytes))
    throw BadInput("it holds a label of an impossible size");
  entry.seal = reader.take(size);
  return entry;
}

void Entry::write(std::vector<uint8_t>& bytes) const {
  const auto append = [&](Bytes field) { bytes.insert(bytes.end(), field.begin(), field.end()); };
  append(bytes_in(tag));
  if (seal.empty()) return;
  append(wrapped_key);
  append(bytes_in(static_cast<uint16_t>(seal.size())));
  append(seal);
}

EntrySource merged(std::vector<EntrySource> sources) {
  return [merger = std::make_shared<Merger>(std::move(sources))] { return merger->next(); };
}

}  // namespace halftree::psi
