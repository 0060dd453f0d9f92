// One party's triples, or its seed, in the file container. halftree-triples(5) gives the bytes.
#pragma once

#include <optional>

#include "halftree/schemes/silent/triples.hpp"
#include "halftree/schemes/triple/ring.hpp"

namespace halftree::triple {

using silent::Triples;

/// What a header says. Both halves of a pair say the same, but for the party.
struct Description {
  unsigned party;
  uint64_t count;
  std::optional<Foleage> foleage;  ///< Or else they come from COT, which is hashed under the id.
  Block id;
  uint16_t seed_version = 2;  ///< It picks that hash, and FOLEAGE's public values.

  /// Throws BadInput unless the file holds triples or their seed.
  static Description of(const file::ContainerReader& container);

  file::Header header(file::Kind kind) const;

  /// Whether they are FOLEAGE's, and from a weak set or from public values with zeros.
  bool is_biased() const { return foleage && (foleage->is_insecure() || seed_version == 1); }
};

/// All frames but the last hold this many.
inline constexpr size_t kFrameTriples = size_t{1} << 20;

class TripleWriter {
 public:
  /// `sink` must outlive this.
  TripleWriter(file::Sink& sink, const Description& description)
      : container_(sink, description.header(file::Kind::triples)), left_(description.count) {}

  void put(const Triples& triples);
  void finish();

 private:
  file::ContainerWriter container_;
  uint64_t left_;  // Those that no frame has yet.
  size_t held_ = 0;
  SecretBytes frame_;
};

/// Whatever is wrong with the file throws BadInput.
class TripleReader {
 public:
  /// `container` must outlive this.
  explicit TripleReader(file::ContainerReader& container);

  const Description& description() const { return description_; }

  /// The next frame's, valid until the next call. Nothing at the checked end of the file.
  std::optional<Triples> next();

 private:
  file::ContainerReader& container_;
  Description description_;
  uint64_t left_;
};

/// Needs no peer. Throws BadInput. With no sink, it only checks that the seed is well formed.
///
/// It refuses a seed whose triples are biased though its maker did not ask for that, unless
/// `allows_bias`.
void expand_seed(file::ContainerReader& container, unsigned threads, const silent::TripleSink& sink,
                 bool allows_bias = false);

/// The number of the first triple that is wrong, if any is. It needs both halves, so it is for
/// tests.
std::optional<size_t> find_invalid_vartime(const Triples& first, const Triples& second);

}  // namespace halftree::triple
