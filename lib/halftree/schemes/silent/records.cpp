#include "halftree/schemes/silent/records.hpp"

#include "halftree/blocks/ot/random_ot.hpp"

namespace halftree::silent {
namespace {

constexpr size_t kFrameBytes = size_t{512} << 10;

Description describe(channel::Session& session, const Request& request, bool is_random_ot) {
  if (is_random_ot && !is_cot(request.type)) throw BadInput("random OTs come from COTs, not VOLEs");
  return {request.type, request.role,  request.security,
          is_random_ot, request.count, crypto::block_of(session.next_id("file"))};
}

}  // namespace

// Braces evaluate in order, so the id comes first.
Records::Records(channel::Session& session, const Request& request, bool is_random_ot)
    : Records{describe(session, request, is_random_ot), Stream(session, request)} {}

Records::Records(const Description& description, Stream stream)
    : description_(description), stream_(std::move(stream)) {}

void Records::next(uint64_t count, MutableBytes records) {
  if (!description_.is_random_ot) return stream_.next(count, records);
  stream_.require_left(count);
  require_size(records, count, description_.record_bytes());
  stream_.attempt({records}, [&] {
    uint8_t* to = records.data();
    next(count, [&](Bytes some) { to = std::ranges::copy(some, to).out; });
  });
}

void Records::next(uint64_t count, const Take& take) {
  if (!description_.is_random_ot) return stream_.next(count, take);
  uint64_t first = stream_.position();
  stream_.next(count, [&](Bytes cots) {
    take(random_ots(first, cots));
    first += cots.size() / stream_.share_bytes();
  });
}

void Records::write(file::Sink& sink) {
  expects(stream_.left() == description_.count, "a file holds all of a run that has a count");
  file::ContainerWriter container(sink, description_.header());
  if (description_.has_delta()) container.write_frame(delta(), 0);
  const size_t size = description_.record_bytes();
  next(description_.count, [&](Bytes records) {
    while (!records.empty()) {
      const size_t count = std::min(kFrameBytes, records.size()) / size;
      container.write_frame(records.first(count * size), count);
      records = records.subspan(count * size);
    }
  });
  container.finish();
}

Bytes Records::random_ots(uint64_t first, Bytes cots) {
  if (description_.type == Type::cot && description_.seed_version == 1)
    return hashed(crypto::TweakableHashV1(description_.id), first, words_of<Block>(cots));
  return visit_level(level_of(description_.type), [&]<class Node>(Node) {
    return hashed(crypto::TweakableHashFor<Node>(description_.id), first, words_of<Node>(cots));
  });
}

template <class Hash, AnyNode Node>
Bytes Records::hashed(const Hash& hash, uint64_t first, std::span<const Node> cots) {
  if (description_.role == Role::sender) {
    const MutableBytes pads = pads_.room(2 * cots.size_bytes());
    ot::hash_keys(hash, first, *stream_.delta_as<Node>(), cots, words_of<ot::Offered<Node>>(pads));
    return pads;
  }
  const std::span<Node> pads = words_of<Node>(pads_.room(cots.size_bytes()));
  std::ranges::copy(cots, pads.begin());
  hash.apply(first, pads);
  const MutableBytes records = records_.room(cots.size() * (sizeof(Node) + 1));
  for (size_t i = 0; i < cots.size(); ++i) {
    store(&records[i * (sizeof(Node) + 1)], pads[i]);
    records[i * (sizeof(Node) + 1) + sizeof(Node)] = static_cast<uint8_t>(cots[i].lsb());
  }
  return records;
}

}  // namespace halftree::silent
