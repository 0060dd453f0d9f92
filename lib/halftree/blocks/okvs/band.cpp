// Gaussian elimination that sweeps the columns from the left. A column's pivot is the oldest
// waiting equation that has a unit there. With none, the column keeps its random value. So nothing
// is ever divided by a zero divisor. A modulus with small primes has few units, and is split first.
#include "halftree/blocks/okvs/band.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace halftree::okvs {
namespace {

// An algebra has equations, whose coefficients start at the current column, and rows of values.
struct Binary {
  using Word = bool;
  using Equation = Uint128;

  static Equation equation_of(Uint128 bits) { return bits; }
  static Word at(Equation equation, size_t i) { return (equation >> i & 1) != 0; }
  static void advance(Equation& equation) { equation >>= 1; }
  static std::optional<Word> inverse(Word word) {
    return word ? std::optional(true) : std::nullopt;
  }
  static void scale(Equation& /*equation*/, MutableBytes /*row*/, Word /*factor*/) {}
  static void subtract(Equation& from, Word /*one*/, Equation other) { from ^= other; }

  static void subtract(MutableBytes from, Word /*one*/, Bytes other) {
    uint8_t* __restrict const to = from.data();
    for (size_t i = 0; i < from.size(); ++i) to[i] ^= other[i];
  }
};

// Integers modulo `modulus`, or with 0, modulo their width.
template <class T>
struct Ring {
  using Word = T;
  using Equation = std::array<Word, kBandBits>;

  uint64_t modulus = 0;

  Word product(Word a, Word b) const {
    const Uint128 wide = Uint128{a} * b;
    return static_cast<Word>(modulus == 0 ? wide : wide % modulus);
  }

  Word less(Word a, Word factor, Word b) const {
    const Word taken = product(factor, b);
    return static_cast<Word>(a - taken + (a < taken ? modulus : 0));
  }

  static Equation equation_of(Uint128 bits) {
    Equation equation{};
    for (size_t i = 0; i < kBandBits; ++i) equation[i] = static_cast<Word>(bits >> i & 1);
    return equation;
  }

  static Word at(const Equation& equation, size_t i) { return equation[i]; }

  static void advance(Equation& equation) {
    *std::shift_left(equation.begin(), equation.end(), 1) = 0;
  }

  // By Newton's method for a power of two, and otherwise by Euclid's.
  std::optional<Word> inverse(Word word) const {
    Word inverse = 1;
    if (modulus == 0) {
      if (word % 2 == 0) return std::nullopt;
      while (product(inverse, word) != 1) inverse = product(inverse, less(2, inverse, word));
      return inverse;
    }
    Word last = 0;
    for (auto [a, b] = std::pair<Uint128, Uint128>(modulus, word); b != 1;
         a = std::exchange(b, a % b)) {
      if (b == 0) return std::nullopt;
      last = std::exchange(inverse, less(last, static_cast<Word>(a / b), inverse));
    }
    return inverse;
  }

  void scale(Equation& equation, MutableBytes row, Word factor) const {
    if (factor == 1) return;
    for (Word& word : equation) word = product(word, factor);
    for (size_t at = 0; at < row.size(); at += sizeof(Word))
      store(&row[at], product(load<Word>(&row[at]), factor));
  }

  void subtract(Equation& from, Word factor, const Equation& other) const {
    for (size_t i = 0; i < kBandBits; ++i) from[i] = less(from[i], factor, other[i]);
  }

  void subtract(MutableBytes from, Word factor, Bytes other) const {
    for (size_t at = 0; at < from.size(); at += sizeof(Word)) {
      store(&from[at], less(load<Word>(&from[at]), factor, load<Word>(&other[at])));
    }
  }
};

template <class Algebra>
bool solve(const Algebra& algebra, std::span<const Band> bands, MutableBytes values,
           MutableBytes table) {
  struct Entry {
    typename Algebra::Equation equation;
    uint32_t key;
    uint32_t column;
  };
  const size_t size = values.size() / bands.size();
  const auto value_of = [&](const Entry& entry) { return values.subspan(entry.key * size, size); };
  const auto row = [&](size_t column) { return table.subspan(column * size, size); };

  SecretVector<uint32_t> order(bands.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t key) { return std::pair(bands[key].start, key); });
  SecretVector<Entry> waiting;
  SecretVector<Entry> pivots;
  pivots.reserve(bands.size());
  auto next = order.begin();
  for (uint32_t column = 0; column < table.size() / size; ++column) {
    for (; next != order.end() && bands[*next].start == column; ++next) {
      waiting.push_back({algebra.equation_of(bands[*next].bits), *next, 0});
    }
    const Entry* pivot = nullptr;
    for (auto entry = waiting.begin(); entry != waiting.end(); ++entry) {
      const auto inverse = algebra.inverse(algebra.at(entry->equation, 0));
      if (!inverse) continue;
      algebra.scale(entry->equation, value_of(*entry), *inverse);
      entry->column = column;
      pivot = &pivots.emplace_back(*entry);
      waiting.erase(entry);
      break;
    }
    for (Entry& entry : waiting) {
      if (const auto factor = algebra.at(entry.equation, 0)) {
        algebra.subtract(value_of(entry), factor,
                         pivot != nullptr ? value_of(*pivot) : row(column));
        if (pivot != nullptr) algebra.subtract(entry.equation, factor, pivot->equation);
      }
      algebra.advance(entry.equation);
    }
  }
  if (!waiting.empty()) return false;

  for (auto pivot = pivots.rbegin(); pivot != pivots.rend(); ++pivot) {
    for (size_t i = 1; i < kBandBits; ++i) {
      if (const auto factor = algebra.at(pivot->equation, i)) {
        algebra.subtract(value_of(*pivot), factor, row(pivot->column + i));
      }
    }
    copy_bytes(row(pivot->column).data(), value_of(*pivot));
  }
  return true;
}

// The powers of its primes below 64, and what is left. Modulo each, half or more of the residues
// are units, as in GF(2).
std::vector<uint64_t> coprime_parts(uint64_t modulus) {
  std::vector<uint64_t> parts;
  for (uint64_t prime = 2; prime < 64; ++prime) {
    uint64_t power = 1;
    for (; modulus % prime == 0; modulus /= prime) power *= prime;
    if (power > 1) parts.push_back(power);
  }
  if (modulus > 1) parts.push_back(modulus);
  return parts;
}

SecretBytes reduced(Bytes words, uint64_t modulus) {
  SecretBytes residues(words.size());
  for (size_t at = 0; at < words.size(); at += sizeof modulus)
    store(&residues[at], load<uint64_t>(&words[at]) % modulus);
  return residues;
}

// Solves modulo each part, and joins the tables by the Chinese remainder theorem.
bool solve_modulo(uint64_t modulus, std::span<const Band> bands, Bytes values, MutableBytes table) {
  const Ring<uint64_t> whole{modulus};
  SecretBytes joined(table.size());
  for (const uint64_t part : coprime_parts(modulus)) {
    const Ring<uint64_t> ring{part};
    SecretBytes part_values = reduced(values, part);
    SecretBytes part_table = reduced(table, part);
    const std::optional<uint64_t> inverse = ring.inverse(modulus / part % part);
    if (!inverse || !solve(ring, bands, part_values, part_table)) return false;
    whole.subtract(joined, modulus - whole.product(modulus / part, *inverse), part_table);
  }
  copy_bytes(table.data(), joined);
  return true;
}

}  // namespace

void bands_of(const crypto::Aes& aes, size_t rows, std::span<const Index> keys,
              std::span<Band> bands) {
  expects(rows >= kBandBits && rows <= UINT32_MAX && keys.size() == bands.size(),
          "a table holds a band");
  Secret<std::array<Block, 64>> blocks;
  for (size_t first = 0; first < keys.size(); first += blocks->size()) {
    const std::span<Block> some =
        std::span(*blocks).first(std::min(blocks->size(), keys.size() - first));
    copy_bytes(mutable_bytes_of(some).data(), bytes_of(keys.subspan(first, some.size())));
    aes.encrypt(some);
    for (size_t i = 0; i < some.size(); ++i) {
      const auto hash = std::bit_cast<Uint128>(some[i]);
      bands[first + i] = {
          (hash & last_index(kBandBits)) | 1,
          static_cast<uint32_t>((hash >> kBandBits) * (rows - kBandBits + 1) >> (128 - kBandBits))};
    }
  }
}

bool encode_vartime(const arith::Group& group, std::span<const Band> bands, MutableBytes values,
                    MutableBytes table) {
  using Family = arith::Group::Family;
  if (bands.empty()) return true;
  if (group.is_binary()) return solve(Binary{}, bands, values, table);
  if (group.family() == Family::modular) return solve_modulo(group.size(), bands, values, table);
  bool solved = false;
  group.visit([&]<class Words>(Words) {
    solved = solve(Ring<typename Words::Word>{}, bands, values, table);
  });
  return solved;
}

}  // namespace halftree::okvs
