#include "halftree/schemes/triple/triple_file.hpp"

#include <bit>

#include "halftree/core/base/bits.hpp"
#include "halftree/schemes/triple/foleage.hpp"

namespace halftree::triple {
namespace {

// In place of the parameters, where the triples come from COT.
constexpr Foleage kNoFoleage{0, 0, 0, fss::Scheme::sum};

// In format version 1, only a c or t below 9 had to be asked for as insecure.
bool is_biased_unasked(const Description& seed) {
  return seed.foleage && seed.seed_version == 1 && seed.foleage->polynomials >= 9 &&
         seed.foleage->weight >= 9;
}

}  // namespace

Description Description::of(const file::ContainerReader& container) {
  container.require_kind({file::Kind::triples, file::Kind::triple_seed}, "a file of triples");
  const file::Header& header = container.header();
  ByteReader fields(header.parameters);
  Description description{header.party, fields.read<uint64_t>(), {}, header.id};
  const auto method = fields.read<uint8_t>();
  const auto ring = fields.read<Foleage>();
  fields.finish();
  if (header.party > 1 || description.count == 0 || description.count > silent::kMaxTriples ||
      method > 1 || (method == 0 && ring != kNoFoleage)) {
    throw BadInput("its header holds parameters that no triples have");
  }
  if (method == 1) description.foleage.emplace(ring).require_valid();
  if (header.kind == file::Kind::triple_seed) description.seed_version = header.version;
  return description;
}

file::Header Description::header(file::Kind kind) const {
  ByteWriter fields;
  fields.write(count).write(uint8_t{foleage.has_value()}).write(foleage.value_or(kNoFoleage));
  return {kind, static_cast<uint8_t>(party), id, fields.release(),
          kind == file::Kind::triple_seed ? seed_version : uint16_t{1}};
}

void TripleWriter::put(const Triples& triples) {
  expects(triples.count <= left_ - held_, "a file holds as many triples as its header says");
  for (size_t done = 0; done < triples.count;) {
    const size_t size = std::min<uint64_t>(left_, kFrameTriples);
    const size_t part_bytes = ceil_div(size, 8);
    if (held_ == 0) frame_.assign(3 * part_bytes, 0);
    const size_t taken = std::min(size - held_, triples.count - done);
    for (size_t part = 0; part < 3; ++part)
      copy_bits(&frame_[part * part_bytes], held_, triples.parts[part].data(), done, taken);
    done += taken;
    held_ += taken;
    if (held_ < size) continue;
    container_.write_frame(frame_, size);
    left_ -= size;
    held_ = 0;
  }
}

void TripleWriter::finish() {
  expects(left_ == 0, "a file holds as many triples as its header says");
  container_.finish();
}

TripleReader::TripleReader(file::ContainerReader& container)
    : container_(container), description_(Description::of(container)), left_(description_.count) {
  if (container.header().kind == file::Kind::triple_seed)
    throw BadInput("it is a seed; expand it with pcg-expand first");
}

std::optional<Triples> TripleReader::next() {
  const std::optional<Bytes> frame = container_.next_frame();
  Triples triples{.count = std::min<uint64_t>(left_, kFrameTriples)};
  const size_t part_bytes = ceil_div(triples.count, 8);
  if (frame.value_or(Bytes{}).size() != 3 * part_bytes ||
      (!frame && container_.count() != description_.count)) {
    throw BadInput("it does not hold the ", description_.count, " triples that its header gives");
  }
  if (!frame) return std::nullopt;
  for (size_t part = 0; part < 3; ++part) {
    triples.parts[part] = frame->subspan(part * part_bytes, part_bytes);
    if (triples.parts[part].back() >> (triples.count - 1) % 8 >> 1 != 0)
      throw BadInput("it has bits past its last triple");
  }
  left_ -= triples.count;
  return triples;
}

void expand_seed(file::ContainerReader& container, unsigned threads, const silent::TripleSink& sink,
                 bool allows_bias) {
  container.require_kind({file::Kind::triple_seed}, "a seed of triples");
  const Description description = Description::of(container);
  if (sink && !allows_bias && is_biased_unasked(description)) {
    throw BadInput(
        "it is a FOLEAGE seed of format version 1, whose triples are biased; make new ones with "
        "triple-gen, or add `insecure-parameters` to expand it all the same");
  }
  const auto& [party, count, foleage, id, version] = description;
  file::FramedReader seed(container);
  if (foleage) return expand_foleage(seed, *foleage, party, count, threads, sink, version);
  const silent::Request request = silent::triple_request(party, count, {}, threads);
  if (!sink) return silent::check_seed(seed, request);
  silent::TripleStream(id, silent::Stream(seed, request), version).next(count, sink);
}

std::optional<size_t> find_invalid_vartime(const Triples& first, const Triples& second) {
  expects(first.count == second.count, "triples come in pairs");
  for (size_t i = 0; 8 * i < first.count; ++i) {
    const auto sum = [&](size_t part) { return first.parts[part][i] ^ second.parts[part][i]; };
    const size_t wrong = 8 * i + std::countr_zero(static_cast<uint8_t>((sum(0) & sum(1)) ^ sum(2)));
    if (wrong < std::min(8 * i + 8, first.count)) return wrong;
  }
  return std::nullopt;
}

}  // namespace halftree::triple
