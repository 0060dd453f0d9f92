#include "halftree/schemes/oprf/keys.hpp"

#include <algorithm>

namespace halftree::oprf {
namespace {

Field without_leading_bits(Field element) {
  element.limbs.back() &= ~uint64_t{0} >> (Field::kBits - kKeyBits);
  return element;
}

}  // namespace

const PublicKey::Values& PublicKey::points() {
  static const Values kPoints = [] {
    Values points{};
    for (size_t i = 0; i < points.size(); ++i) {
      const auto number = static_cast<uint8_t>(i + 1);
      points[i] = Field::from_pad(crypto::Sha384("halftree Gold H0").write(number).finish().data());
    }
    return points;
  }();
  return kPoints;
}

PublicKey PublicKey::of(const Field& key) {
  PublicKey result{points()};
  evaluate_gold(key, result.values);
  return result;
}

bool PublicKey::is_possible() const {
  if (!std::ranges::all_of(values, &Field::is_canonical)) return false;
  Values powers = values;
  raise_to_mask(powers);
  return std::ranges::count(powers, Field::one()) == std::ssize(powers);
}

Block PublicKey::id() const {
  return crypto::block_of(crypto::Sha256("halftree OPRF key").write(values).finish());
}

PublicKey PublicKey::read(file::ContainerReader& reader) {
  reader.require_kind({file::Kind::oprf_public_key},
                      "an OPRF public key (FILE.pub from keygen oprf)");
  const PublicKey key = *file::read_only_record<PublicKey>(reader);
  reader.require_id(key.id());
  if (!key.is_possible()) throw BadInput("it holds values that no key gives");
  return key;
}

void PublicKey::write(file::Sink& sink) const {
  file::write_only_record(sink, file::Kind::oprf_public_key, id(), bytes_in(*this));
}

SecretKey SecretKey::generate(crypto::Random& random) {
  return SecretKey(without_leading_bits(random.draw<Field>()));
}

SecretKey SecretKey::read(file::ContainerReader& reader) {
  reader.require_kind({file::Kind::oprf_key}, "an OPRF secret key (from keygen oprf)");
  const Secret<Field> element = file::read_only_record<Field>(reader);
  if (element->limbs.back() >> kKeyBits % 64 != 0) throw BadInput("its key is out of range");
  SecretKey key(*element);
  reader.require_id(key.public_key_.id());
  return key;
}

void SecretKey::write(file::Sink& sink) const {
  file::write_only_record(sink, file::Kind::oprf_key, public_key_.id(), bytes_in(*element_));
}

Field Hasher::input_of(Bytes text) {
  Field input = without_leading_bits(load<Field>(input_hash_.append(text).finish().data()));
  input.limbs[0] |= input.zero_mask() & 1;
  return input;
}

crypto::Digest Hasher::o_gold(Bytes text, const Field& value) {
  return o_gold_hash_.write(value).append(text).finish();
}

crypto::Digest Hasher::uc_gold(Bytes text, const Field& value, const PublicKey& key) {
  const Bytes first_six = bytes_of(std::span(key.values).first(6));
  return uc_gold_hash_.write(value).append(first_six).append(text).finish();
}

}  // namespace halftree::oprf
