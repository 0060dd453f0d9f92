// Beaver triples over GF(2) from correlated OTs: XOR shares of random bits a and b, and of a * b.
//
// Hashed to one bit, an OT shares the product of the receiver's choice and the difference of the
// sender's two pads. Two of them give the cross terms a_0 * b_1 and b_0 * a_1, so one stream of
// COTs is enough, with no further message. Semi-honest: nothing authenticates the shares.
#pragma once

#include <functional>

#include "halftree/schemes/silent/stream.hpp"

namespace halftree::silent {

inline constexpr uint64_t kMaxTriples = kMaxCount / 2;

/// One party's shares of a, of b and of c, each packed from the lowest bit.
struct Triples {
  std::array<Bytes, 3> parts;
  size_t count;
};

using TripleSink = std::function<void(const Triples&)>;

/// The COTs for `count` triples, from 1 to kMaxTriples, or kOpenEnded. Party 0 is their sender.
Request triple_request(unsigned party, uint64_t count, ot::BaseOt base_ot, unsigned threads);

/// Turns those COTs into triples, as they are pulled. It fails as its stream does. A count is
/// rounded up to a multiple of 128.
class TripleStream {
 public:
  /// The session gives the hash's key.
  TripleStream(channel::Session& session, const Request& request);

  /// `hash_key` is public, and the same for both parties. A seed's format version picks the hash.
  TripleStream(const Block& hash_key, Stream cots, uint16_t seed_version = 2);

  /// Each buffer has ceil(count / 8) bytes, and is filled from its lowest bit and padded with
  /// zeros.
  void next(uint64_t count, MutableBytes a, MutableBytes b, MutableBytes c);

  /// `sink` runs as a Stream's `take` does. It must ignore the bits that pad a part.
  void next(uint64_t count, const TripleSink& sink);

 private:
  static constexpr size_t kBatch = 1024;
  using Parts = std::array<std::array<uint64_t, kBatch / 64>, 3>;

  void require_left(uint64_t count) const;
  void convert(uint64_t first, std::span<const Block> cots);
  size_t give(uint64_t most, const TripleSink& sink);

  Block hash_key_;
  Stream cots_;
  uint16_t seed_version_;
  Secret<Parts> parts_;
  size_t held_ = 0;  // At the start of each part.
};

}  // namespace halftree::silent
