// Beaver triples from short seeds: FOLEAGE, as "Improved Constructions for Distributed Multi-Point
// Functions" gives it in section 5.1. EXPERIMENTAL: its first parameters are broken, and no number
// of bits is claimed for any.
//
// Each party has c sparse polynomials e_i, and x = sum of a_i * e_i for public a_i, with a_0 = 1.
// DMPFs share every product of one party's polynomial and the other's, and so the parties' x times
// each other. Evaluated, that is 3^n OLEs over F4. The low bit of such a product is
// x_low * y_low + x_high * y_high: just the cross terms of one binary triple.
//
// Where an a_i is zero, x lacks the terms of e_i, and is biased. So no a_i has a zero, but in seeds
// of format version 1.
//
// Semi-honest. Expansion is constant time in the seed. A seed has as many independent instances as
// its count needs, and halftree-triples(5) gives the bytes.
#pragma once

#include "halftree/core/base/setting.hpp"
#include "halftree/io/channel/session.hpp"
#include "halftree/io/file/framed.hpp"
#include "halftree/schemes/silent/triples.hpp"
#include "halftree/schemes/triple/ring.hpp"

namespace halftree::triple {

/// By a dealer, which knows every triple. `progress` is told of each instance's triples.
void deal_seeds_vartime(const Foleage& ring, uint64_t count, crypto::Random& random,
                        std::array<file::FramedWriter*, 2> seeds, const OnProgress& progress);

/// With a peer, which has agreed on the ring and the count.
void generate_seed(channel::Session& session, unsigned party, const Setting& setting,
                   const Foleage& ring, uint64_t count, file::FramedWriter& seed);

/// Throws BadInput. With no sink, it only checks that the seed is well formed.
void expand_foleage(file::FramedReader& seed, const Foleage& ring, unsigned party, uint64_t count,
                    unsigned threads, const silent::TripleSink& sink, uint16_t seed_version = 2);

}  // namespace halftree::triple
