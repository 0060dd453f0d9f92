#include "halftree/blocks/tree/pprf.hpp"

#include <algorithm>
#include <array>

#include "halftree/blocks/tree/ggm.hpp"
#include "halftree/core/base/constant_time.hpp"

namespace halftree::tree {
namespace {

constexpr size_t kTileNodes = 512;
constexpr uint16_t kLevel = 128;

}  // namespace

PprfKey PprfKey::generate(unsigned bits, crypto::Random& random) {
  if (bits < 1 || bits > kMaxDomainBits) throw BadInput("a domain has 1 to 128 bits");
  const auto [id, salt] = ct::declassified(random.draw<std::array<Block, 2>>());
  PprfKey key(bits, id, salt, 2);
  random.fill(mutable_bytes_of(key.nodes_.room(2)));
  return key;
}

PprfKey PprfKey::puncture(Index point) const {
  if (point_) throw BadInput("the key is punctured already; a key takes one puncture");
  if (point > last_index(bits_)) throw BadInput("the point is outside the key's domain");
  PprfKey punctured(bits_, id_, salt_, version_);
  punctured.point_ = point;

  Secret<Block> node(root());
  Secret<std::array<Block, 2>> children;
  for (unsigned level = 0; level < bits_; ++level) {
    expand({level, 0, 0, {&*node, 1}}, *children);
    const uint64_t right = ct::mask(bit_of(point, bits_ - 1 - level));
    const auto& [left_child, right_child] = *children;
    punctured.nodes_.push_back(ct::select(right, left_child, right_child));
    *node = ct::select(right, right_child, left_child);
  }
  return punctured;
}

void PprfKey::expand(const Tile<Block>& parents, std::span<Block> children) const {
  if (parents.level == bits_ - 1) {
    hash().fan_out(parents.nodes, children);
  } else if (parents.level == 0) {
    split_root(root(), first_child(), children);
  } else {
    hash().expand(parents.nodes, children);
  }
}

// A punctured key holds zero for the nodes on its path, so their children come out wrong.
void PprfKey::restore(unsigned level, Index index, Block& node) const {
  if (!point_) return;
  const Index distance = index ^ (*point_ >> (bits_ - level));
  if (distance <= 1) node = distance == 0 ? Block{} : nodes_[level - 1];
}

void PprfKey::evaluate_range(Index first, std::span<Block> values, Walker<Block>& walker) const {
  if (!within_domain(first, values.size(), bits_)) throw BadInput("a point is outside the domain");
  if (values.empty()) return;
  walker.walk(
      root(), bits_, first, first + (values.size() - 1), kTileNodes,
      [&](const Tile<Block>& parents, std::span<Block> children) {
        expand(parents, children);
        const Index on_path = high_bits(point_.value_or(0), bits_ - parents.level);
        if (const Index at = on_path - parents.first; at < parents.nodes.size()) {
          restore(parents.level + 1, 2 * on_path, children[static_cast<size_t>(2 * at)]);
          restore(parents.level + 1, 2 * on_path + 1, children[static_cast<size_t>(2 * at + 1)]);
        }
      },
      [&](const Tile<Block>& leaves) {
        const auto at = static_cast<size_t>(leaves.first - first);
        copy_bytes(mutable_bytes_of(values.subspan(at)).data(), bytes_of(leaves.nodes));
      });
}

void PprfKey::evaluate_points(std::span<const Index> points, std::span<Block> values) const {
  expects(points.size() == values.size(), "there is a value for each point");
  if (!points.empty() && std::ranges::max(points) > last_index(bits_)) {
    throw BadInput("a point is outside the domain");
  }
  for (size_t at = 0; at < points.size(); at += kTileNodes) {
    const auto paths = points.subspan(at, std::min(kTileNodes, points.size() - at));
    const auto nodes = values.subspan(at, paths.size());
    std::ranges::fill(nodes, root());
    for (unsigned level = 0; level < bits_; ++level) {
      const unsigned bit = bits_ - 1 - level;
      if (bit == 0) {
        for (size_t i = 0; i < paths.size(); ++i) nodes[i].low ^= bit_of(paths[i], 0);
        hash().apply(nodes);
      } else if (level == 0) {
        for (size_t i = 0; i < paths.size(); ++i) {
          nodes[i] = first_child() ^ (nodes[i] & ct::mask(bit_of(paths[i], bit)));
        }
      } else {
        kernel::active().step(
            hash().key(),
            {.nodes = nodes.data(), .paths = paths.data(), .count = paths.size(), .bit = bit});
      }
      for (size_t i = 0; point_ && i < paths.size(); ++i) {
        restore(level + 1, paths[i] >> bit, nodes[i]);
      }
    }
  }
}

void PprfKey::write(file::Sink& sink) const {
  ByteWriter parameters;
  parameters.write(kLevel).write(static_cast<uint8_t>(bits_)).write(salt_);
  file::ContainerWriter writer(
      sink, {.kind = point_ ? file::Kind::pprf_punctured_key : file::Kind::pprf_key,
             .id = id_,
             .parameters = parameters.release(),
             .version = version_});
  SecretBytes record;
  if (point_) record.append(bytes_in(*point_));
  record.append(bytes_of(std::span(nodes_)));
  writer.write_frame(record, 1);
  writer.finish();
}

PprfKey PprfKey::read(file::ContainerReader& reader) {
  reader.require_kind({file::Kind::pprf_key, file::Kind::pprf_punctured_key}, "a PPRF key");
  const file::Header& header = reader.header();
  ByteReader parameters(header.parameters);
  const auto level = parameters.read<uint16_t>();
  const unsigned bits = parameters.read<uint8_t>();
  PprfKey key(bits, header.id, parameters.read<Block>(), header.version);
  parameters.finish();
  if (level != kLevel || bits < 1 || bits > kMaxDomainBits || header.party != file::kNoParty) {
    throw BadInput("its header holds parameters that no PPRF key has");
  }

  const bool punctured = header.kind == file::Kind::pprf_punctured_key;
  const MutableBytes nodes = mutable_bytes_of(key.nodes_.room(punctured ? bits : 2));
  const size_t record_bytes = (punctured ? sizeof(Index) : 0) + nodes.size();
  ByteReader record(reader.next_records(record_bytes).value_or(Bytes{}));
  if (punctured) key.point_ = record.read<Index>();
  copy_bytes(nodes.data(), record.take(nodes.size()));
  record.finish();
  if (key.point_ > last_index(bits)) throw BadInput("its punctured point is outside its domain");
  if (reader.next_records(record_bytes)) throw BadInput("it holds more than one key");
  return key;
}

}  // namespace halftree::tree
