#include "halftree/psi/part.hpp"

#include "halftree/psi/label.hpp"

namespace halftree::psi {
namespace {

// A merge holds a frame of each part.
constexpr size_t kFrameBytes = size_t{32} << 10;

// A byte that says whether it is there, and then it or zeros.
template <Plain T>
void write_optional(ByteWriter& fields, const std::optional<T>& value) {
  fields.write(uint8_t{value.has_value()}).write(value.value_or(T{}));
}

template <Plain T>
void read_optional(ByteReader& fields, std::optional<T>& value) {
  const auto is_there = fields.read<uint8_t>();
  value = fields.read<T>();
  if (is_there > 1 || (is_there == 0 && *value != T{})) throw BadInput("its header is malformed");
  if (is_there == 0) value.reset();
}

// In the order of the header.
template <class AnyPart, class Action>
void for_each_optional(AnyPart& part, Action action) {
  action(part.longest_label);
  action(part.input);
  action(part.choices.serial);
  action(part.choices.capacity);
  action(part.choices.label_width);
}

}  // namespace

Part Part::of(const file::ContainerReader& container) {
  container.require_kind({file::Kind::psi_part}, "a part from psi-encode --shard");
  const file::Header& header = container.header();
  ByteReader fields(header.parameters);
  Part part{header.id, fields.read<uint32_t>(), fields.read<uint32_t>(), ItemRule::read(fields)};
  for_each_optional(part, [&](auto& value) { read_optional(fields, value); });
  fields.finish();
  const auto is_within = [](std::optional<uint64_t> value, uint64_t most) {
    return !value || (*value >= 1 && *value <= most);
  };
  if (header.party != file::kNoParty || part.shard >= part.shards || part.shards > kMaxShards ||
      part.longest_label > kMaxLabelBytes || !is_within(part.choices.capacity, kMaxCapacity) ||
      !is_within(part.choices.label_width, part.longest_label ? kMaxLabelBytes : 0)) {
    throw BadInput("its header holds parameters that no part has");
  }
  return part;
}

std::optional<std::string_view> Part::conflict_with(const Part& other) const {
  if (shards != other.shards) return "they are of different numbers of shards";
  if (rule != other.rule) return "their normalisations or numbers of columns differ";
  if (longest_label.has_value() != other.longest_label.has_value()) return "only one has labels";
  if (choices != other.choices) return "their --serial, --capacity or --label-width differ";
  if (input.has_value() != other.input.has_value()) return "only one was made with --own-input";
  if (input == other.input) return std::nullopt;
  return "they are slices of different inputs; if each has a file of its own, encode them with "
         "--own-input";
}

uint64_t write_part(file::Sink& sink, const Part& part, const EntrySource& sorted) {
  ByteWriter fields;
  part.rule.write(fields.write(part.shard).write(part.shards));
  for_each_optional(part, [&](const auto& value) { write_optional(fields, value); });
  file::ContainerWriter container(
      sink, {file::Kind::psi_part, file::kNoParty, part.key_id, fields.release()});

  std::vector<uint8_t> frame;
  uint64_t count = 0;
  for_each_entry(sorted, [&](const Entry& entry) {
    if (frame.size() >= kFrameBytes) {
      container.write_frame(frame, 0);
      frame.clear();
    }
    entry.write(frame);
    ++count;
  });
  if (count > 0) container.write_frame(frame, 0);
  container.finish(count);
  return count;
}

EntrySource entries_of(file::ContainerReader& container) {
  return [&container, longest = Part::of(container).longest_label, frame = ByteReader(Bytes{}),
          count = uint64_t{0}, last = Tag{0}]() mutable -> std::optional<Entry> {
    if (frame.rest().empty()) frame = ByteReader(container.next_frame().value_or(Bytes{}));
    if (frame.rest().empty()) {
      if (container.count() != count) throw BadInput("its entries do not add up to its count");
      return std::nullopt;
    }
    const Entry entry = Entry::read(frame, longest.has_value());
    if (count++ > 0 && entry.tag <= last) throw BadInput("its tags are out of order");
    if (entry.seal.size() > kSealOverhead + longest.value_or(0))
      throw BadInput("it holds a longer label than its header says");
    last = entry.tag;
    return entry;
  };
}

}  // namespace halftree::psi
