#include "halftree/psi/entry.hpp"

#include <algorithm>
#include <memory>

#include "halftree/psi/label.hpp"

namespace halftree::psi {
namespace {

class Merger {
 public:
  explicit Merger(std::vector<EntrySource> sources)
      : sources_(std::move(sources)), fronts_(sources_.size()) {
    for (size_t source = 0; source < sources_.size(); ++source) advance(source);
  }

  std::optional<Entry> next() {
    if (heap_.empty()) return std::nullopt;
    const size_t first = pop();
    Entry entry = fronts_[first];
    seal_.assign(entry.seal.begin(), entry.seal.end());
    entry.seal = seal_;
    advance(first);
    while (!heap_.empty() && heap_[0].first == entry.tag) {
      const size_t other = pop();
      // Sealing is deterministic, so equal labels have equal seals.
      if (!std::ranges::equal(fronts_[other].seal, seal_))
        throw TwoLabels({first, other}, {entry.line, fronts_[other].line});
      advance(other);
    }
    return entry;
  }

 private:
  void advance(size_t source) {
    const std::optional<Entry> entry = sources_[source]();
    if (!entry) return;
    fronts_[source] = *entry;
    heap_.emplace_back(entry->tag, source);
    std::ranges::push_heap(heap_, std::greater());
  }

  size_t pop() {
    std::ranges::pop_heap(heap_, std::greater());
    const size_t source = heap_.back().second;
    heap_.pop_back();
    return source;
  }

  std::vector<EntrySource> sources_;
  std::vector<Entry> fronts_;
  std::vector<std::pair<Tag, size_t>> heap_;
  std::vector<uint8_t> seal_;
};

}  // namespace

Entry Entry::read(ByteReader& reader, bool has_labels) {
  Entry entry{reader.read<Tag>()};
  if (!has_labels) return entry;
  entry.line = reader.read<uint64_t>();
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
  append(bytes_in(line));
  append(bytes_in(static_cast<uint16_t>(seal.size())));
  append(seal);
}

EntrySource merged(std::vector<EntrySource> sources) {
  return [merger = std::make_shared<Merger>(std::move(sources))] { return merger->next(); };
}

}  // namespace halftree::psi
