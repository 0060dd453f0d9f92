#include "halftree/schemes/dkg/circuit.hpp"

#include <utility>

#include "halftree/schemes/dkg/round.hpp"
#include "halftree/schemes/silent/triples.hpp"

namespace halftree::dkg {

void Circuit::run(channel::Session& session, unsigned party, const Setting& setting,
                  const std::function<void(Circuit&)>& describe) {
  Circuit circuit(party);
  describe(circuit);
  if (circuit.used_bytes_ > 0) {
    const uint64_t count = 8 * circuit.used_bytes_;
    auto& [a, b, c] = circuit.triples_;
    const size_t size = circuit.used_bytes_;
    silent::TripleStream(session,
                         silent::triple_request(party, count, setting.base_ot, setting.threads))
        .next(count, a.room(size), b.room(size), c.room(size));
  }
  circuit.session_ = &session;
  circuit.used_bytes_ = 0;
  describe(circuit);
}

// With d = x + a and e = y + b in the open, x * y = c + d * b + e * a + d * e.
Rows Circuit::conjunction(const Rows& x, const Rows& y) {
  const size_t size = x.bytes().size();
  expects(y.bytes().size() == size, "a gate has two inputs");
  const size_t first = std::exchange(used_bytes_, used_bytes_ + size);
  Rows z = Rows::bits(x.length(), x.count());
  if (session_ == nullptr) return z;
  expects(used_bytes_ <= triples_[0].size(), "a circuit has the gates that were counted");
  const auto [a, b, c] =
      std::array{Bytes(triples_[0]).subspan(first, size), Bytes(triples_[1]).subspan(first, size),
                 Bytes(triples_[2]).subspan(first, size)};
  Rows d = x.copy();
  Rows e = y.copy();
  d.group().add(d.bytes(), a);
  e.group().add(e.bytes(), b);
  Round round(*session_);
  round.open(d);
  round.open(e);
  round.finish();

  const auto [ds, es, zs] = std::array{d.bytes(), e.bytes(), z.bytes()};
  const uint8_t once = party_ == 0 ? 0xff : 0;
  for (size_t i = 0; i < size; ++i)
    zs[i] = c[i] ^ (ds[i] & b[i]) ^ (es[i] & (a[i] ^ (ds[i] & once)));
  return z;
}

Rows Circuit::negation(Rows x) const {
  if (party_ == 0) {
    for (uint8_t& lanes : x.bytes()) lanes ^= 0xff;
  }
  return x;
}

}  // namespace halftree::dkg
