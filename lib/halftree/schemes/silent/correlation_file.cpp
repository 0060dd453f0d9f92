#include "halftree/schemes/silent/correlation_file.hpp"

#include "halftree/blocks/ot/random_ot.hpp"

namespace halftree::silent {
namespace {

file::Kind kind_of(const Description& description) {
  if (!is_cot(description.type)) return file::Kind::vole;
  return description.is_random_ot ? file::Kind::random_ot : file::Kind::cot;
}

template <class Side>
bool is_valid_pair(const uint8_t* delta, const uint8_t* sent, const uint8_t* received) {
  using Field = typename Side::Field;
  if constexpr (Side::kIsCot) {
    using Node = typename Side::Node;
    const auto mac = load<Node>(received);
    return mac == (load<Node>(sent) ^ (load<Node>(delta) & ct::mask(mac.lsb())));
  } else {
    const auto [value, mac] = load<ot::Authenticated<Field>>(received);
    return mac == load<Field>(sent) + value * load<Field>(delta);
  }
}

}  // namespace

Description Description::of(const file::ContainerReader& container) {
  using file::Kind;
  container.require_kind({Kind::cot, Kind::random_ot, Kind::vole, Kind::pcg_seed},
                         "a file of correlations");
  const file::Header& header = container.header();
  ByteReader fields(header.parameters);
  const auto level = fields.read<uint16_t>();
  const auto type = fields.read<Type>();
  const auto security = fields.read<Security>();
  const auto is_random_ot = fields.read<uint8_t>();
  Description description{type == Type::cot ? cot_at(level) : type,
                          Role{header.party},
                          security,
                          is_random_ot == 1,
                          fields.read<uint64_t>(),
                          header.id};
  fields.finish();
  if (level != level_of(description.type) || type > Type::bls_fr || header.party > 1 ||
      security > Security::semi_honest || is_random_ot > (type == Type::cot ? 1 : 0) ||
      description.count == 0 || description.count > kMaxCount ||
      (header.kind != Kind::pcg_seed && header.kind != kind_of(description))) {
    throw BadInput("its header holds parameters that no correlations have");
  }
  if (header.kind == Kind::pcg_seed) description.seed_version = header.version;
  return description;
}

file::Header Description::header() const {
  ByteWriter fields;
  fields.write(static_cast<uint16_t>(level_of(type))).write(is_cot(type) ? Type::cot : type);
  fields.write(security).write(uint8_t{is_random_ot}).write(count);
  return {kind_of(*this), static_cast<uint8_t>(role), id, fields.release()};
}

file::Header Description::seed_header() const {
  file::Header seed = header();
  seed.kind = file::Kind::pcg_seed;
  if (is_random_ot && type == Type::cot) seed.version = seed_version;  // No other has changed.
  return seed;
}

size_t Description::element_bytes() const {
  return visit_side(type, role, []<class Side>(Side) { return sizeof(typename Side::Field); });
}

size_t Description::record_bytes() const {
  if (is_random_ot) return role == Role::sender ? 2 * element_bytes() : element_bytes() + 1;
  return visit_side(type, role, []<class Side>(Side) { return sizeof(typename Side::Share); });
}

std::vector<Part> parts_of(const Description& description) {
  const size_t size = description.element_bytes();
  if (description.role == Role::sender) {
    if (description.is_random_ot) return {{"m0", 0, size}, {"m1", size, size}};
    return {{"keys", 0, size}};
  }
  if (description.is_random_ot) return {{"values", size, 0}, {"chosen", 0, size}};
  if (is_cot(description.type)) return {{"values", 0, 0}, {"macs", 0, size}};
  return {{"values", 0, size}, {"macs", size, size}};
}

CorrelationReader::CorrelationReader(file::ContainerReader& container)
    : container_(container), description_(Description::of(container)) {
  if (container.header().kind == file::Kind::pcg_seed) {
    throw BadInput("it is a seed; expand it with pcg-expand first");
  }
  if (!description_.has_delta()) return;
  delta_.append(container_.next_frame().value_or(Bytes{}));
  if (delta_.size() != description_.element_bytes()) throw BadInput("its first frame is not Delta");
  visit_side(description_.type, Role::sender, [&]<class Side>(Side) {
    require_valid_delta<Side>(load<typename Side::Field>(delta_.data()));
  });
}

std::optional<Bytes> CorrelationReader::next() {
  const size_t size = description_.record_bytes();
  const std::optional<Bytes> records = container_.next_records(size);
  read_ += records ? records->size() / size : 0;
  if (records ? read_ > description_.count : read_ != description_.count) {
    throw BadInput("it does not hold the ", description_.count,
                   " correlations that its header gives");
  }
  if (records && !description_.is_random_ot) {
    visit_side(description_.type, description_.role,
               [&]<class Side>(Side) { require_valid_shares<Side>(*records); });
  } else if (records && description_.role == Role::receiver) {
    uint8_t all = 0;
    for (size_t at = size - 1; at < records->size(); at += size) all |= (*records)[at];
    if (all > 1) throw BadInput("it holds a choice that is not a bit");
  }
  return records;
}

std::optional<size_t> find_invalid_vartime(const Description& description, Bytes delta, Bytes sent,
                                           Bytes received) {
  const auto find = [&](size_t sent_bytes, size_t received_bytes,
                        auto is_valid) -> std::optional<size_t> {
    expects(sent.size() / sent_bytes == received.size() / received_bytes, "records come in pairs");
    for (size_t i = 0; i * sent_bytes < sent.size(); ++i) {
      if (!is_valid(&sent[i * sent_bytes], &received[i * received_bytes])) return i;
    }
    return std::nullopt;
  };
  if (description.is_random_ot) {
    return visit_level(level_of(description.type), [&]<class Node>(Node) {
      return find(
          2 * sizeof(Node), sizeof(Node) + 1, [](const uint8_t* offered, const uint8_t* chosen) {
            const auto pads = load<ot::Offered<Node>>(offered);
            return pads[0] != pads[1] && pads[chosen[sizeof(Node)] & 1] == load<Node>(chosen);
          });
    });
  }
  return visit_side(description.type, Role::receiver, [&]<class Side>(Side) {
    return find(sizeof(typename Side::Key), sizeof(typename Side::Received),
                [&](const uint8_t* key, const uint8_t* mac) {
                  return is_valid_pair<Side>(delta.data(), key, mac);
                });
  });
}

}  // namespace halftree::silent
