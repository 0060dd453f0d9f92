// PCG.Gen, with a dealer and without.
#include <bit>

#include "halftree/core/kernel/dispatch.hpp"
#include "halftree/schemes/dkg/circuit.hpp"
#include "halftree/schemes/dkg/masks.hpp"
#include "halftree/schemes/dkg/multi_keys.hpp"
#include "halftree/schemes/fss/multi_point.hpp"
#include "halftree/schemes/triple/foleage.hpp"

namespace halftree::triple {
namespace {

using dkg::Circuit;
using dkg::Rows;

// The circuit's triples take 864 bytes for each point.
constexpr size_t kPointsAtOnce = size_t{1} << 13;

void start_instance(file::FramedWriter& seed, const Block& public_key,
                    std::span<const Term> noise) {
  seed.write(public_key);
  seed.append(bytes_of(noise));
}

void write_key(file::FramedWriter& seed, const fss::MultiKey& key) {
  seed.write(key.hash_key);
  seed.append(key.bytes());
}

// Shares of the products of this party's terms and the peer's, as the points of DMPFs.
class Products {
 public:
  Products(Circuit& circuit, unsigned party, const Foleage& ring, std::span<const Term> terms)
      : circuit_(circuit), party_(party), ring_(ring), terms_(terms) {}

  // The rows add trit by trit. Horner's rule then writes the sum in binary.
  SecretVector<Index> places() {
    Rows place = wires(ring_.key_shape().single().bits());
    for (uint32_t weight = ring_.block_rows() / 3; weight > 0; weight /= 3) {
      Rows trit = wires(3);  // Wire v: it is v.
      for (size_t lane = 0; lane < terms_.size(); ++lane) {
        uint32_t value = terms_[lane].row();
        for (uint32_t below = 1; below < weight; below *= 3) value /= 3;
        for (size_t v = 0; v < 3; ++v) trit.flip(v, lane, 1U << value % 3 >> v & 1);
      }
      // The sum is 1, or 2, in three ways each.
      const Rows pairs = party_ == 0 ? trit.gather(6, [](size_t i) { return i % 3; })
                                     : trit.gather(6, [](size_t i) { return (i / 3 + 7 - i) % 3; });
      place = tripled_plus(place, cross(pairs).sums(3));
    }
    SecretVector<Index> places(terms_.size());
    for (size_t lane = 0; lane < places.size(); ++lane) {
      for (size_t bit = 0; bit < place.count(); ++bit)
        places[lane] |= Index{place.bit(bit, lane)} << bit;
    }
    return places;
  }

  // Karatsuba's three products in each lane.
  SecretBytes values() {
    Rows halves = Rows::bits(8 * sizeof(F4Row::low), 3 * terms_.size());
    const arith::Group& bits = halves.group();
    for (size_t i = 0; i < terms_.size(); ++i) {
      const Secret row(terms_[i].lanes());
      bits.add(halves[3 * i], row->low);
      bits.add(halves[3 * i + 1], row->high);
      bits.add(halves[3 * i + 2], row->low);
      bits.add(halves[3 * i + 2], row->high);
    }
    const Rows parts = cross(halves);
    const Rows rows = parts.gather(2 * terms_.size(), [](size_t i) { return i / 2 * 3; }) +
                      parts.gather(2 * terms_.size(), [](size_t i) { return i + i / 2 + 1; });
    SecretBytes values;
    values.append(rows.bytes());
    return values;
  }

 private:
  Rows wires(size_t count) const { return Rows::bits(terms_.size(), count); }

  // Party 0's wires times party 1's.
  Rows cross(const Rows& own) {
    const Rows none = Rows::bits(own.length(), own.count());
    return party_ == 0 ? circuit_.conjunction(own, none) : circuit_.conjunction(none, own);
  }

  // 2 * number + number + trit, with one adder. The trit is two wires, for 1 and for 2. Its first
  // unit is the doubled number's low bit, and its second the carry into the adder.
  Rows tripled_plus(const Rows& number, const Rows& trit) {
    const auto wire = [](const Rows& all, size_t i) {
      return all.gather(1, [=](size_t) { return i; });
    };
    Rows sum = wires(number.count());
    Rows carry = wire(trit, 1);
    for (size_t bit = 0; bit < sum.count(); ++bit) {
      const Rows x = wire(number, bit) + carry;
      const Rows y = bit == 0 ? trit.sums(2) : wire(number, bit - 1);
      copy_bytes(sum[bit].data(), (x + y).bytes());
      carry += circuit_.conjunction(x, y + carry);
    }
    return sum;
  }

  Circuit& circuit_;
  unsigned party_;
  const Foleage& ring_;
  std::span<const Term> terms_;
};

std::vector<fss::MultiKey> generate_keys(channel::Session& session, unsigned party,
                                         const Setting& setting, const Foleage& ring,
                                         std::span<const Term> terms, int safety) {
  SecretVector<Index> places;
  SecretBytes values;
  Circuit::run(session, party, setting, [&](Circuit& circuit) {
    Products products(circuit, party, ring, terms);
    places = products.places();
    values = products.values();
  });
  return dkg::generate_multi_keys(session, party, setting, ring.key_shape(), places, values,
                                  safety);
}

}  // namespace

void deal_seeds_vartime(const Foleage& ring, uint64_t count, crypto::Random& random,
                        std::array<file::FramedWriter*, 2> seeds, const OnProgress& progress) {
  ring.require_valid();
  const fss::MultiShape shape = ring.key_shape();
  for (uint64_t made = 0; made < count; made += ring.triples()) {
    const auto public_key = random.draw<Block>();
    const std::array noise = {draw_noise(ring, random), draw_noise(ring, random)};
    for (const unsigned party : {0, 1}) start_instance(*seeds[party], public_key, noise[party]);

    for (size_t key = 0; key < ring.keys(); ++key) {
      fss::MultiFunction function(fss::Function::point, shape.single().bits(), shape.group());
      for (size_t point = 0; point < ring.weight; ++point) {
        const auto [first, second] = factors_of(ring, key, point);
        Secret value(noise[0][first].lanes());
        kernel::active().f4_multiply(&*value, &*Secret(noise[1][second].lanes()), 1);
        function.add_point(add_trits(noise[0][first].row(), noise[1][second].row()),
                           bytes_in(*value));
      }
      for (const fss::MultiKey& half : fss::deal_vartime(shape, function, random))
        write_key(*seeds[half.party], half);
    }
    progress(std::min(ring.triples(), count - made));
  }
}

void generate_seed(channel::Session& session, unsigned party, const Setting& setting,
                   const Foleage& ring, uint64_t count, file::FramedWriter& seed) {
  ring.require_valid();
  // All groups of keys together fail with chance below 2^-40.
  const uint64_t groups =
      ceil_div(count, ring.triples()) * ceil_div(ring.keys() * ring.weight, kPointsAtOnce);
  const int safety = 40 + static_cast<int>(std::bit_width(groups));
  for (uint64_t made = 0; made < count; made += ring.triples()) {
    const SecretVector<Term> noise = draw_noise(ring, session.random());
    start_instance(seed, dkg::toss(session, "FOLEAGE"), noise);
    SecretVector<Term> terms;
    for (size_t key = 0; key < ring.keys(); ++key) {
      for (size_t point = 0; point < ring.weight; ++point)
        terms.push_back(noise[factors_of(ring, key, point)[party]]);
      if (terms.size() < kPointsAtOnce && key + 1 < ring.keys()) continue;
      for (const fss::MultiKey& half : generate_keys(session, party, setting, ring, terms, safety))
        write_key(seed, half);
      terms.clear();
    }
  }
}

}  // namespace halftree::triple
