#include "halftree/schemes/psi/keys.hpp"

#include "halftree/core/base/declassify.hpp"
#include "halftree/core/crypto/field_stream.hpp"

namespace halftree::psi {

PublicKey PublicKey::read(file::ContainerReader& reader) {
  reader.require_kind({file::Kind::psi_public_key}, "a PSI public key (FILE.pub from keygen psi)");
  const PublicKey key = *file::read_only_record<PublicKey>(reader);
  reader.require_id(key.id());
  (void)key.vuf_point();
  return key;
}

void PublicKey::write(file::Sink& sink) const {
  file::write_only_record(sink, file::Kind::psi_public_key, id(), bytes_in(*this));
}

G2 PublicKey::vuf_point() const {
  const G2 point = crypto::bls::decompress(vuf).value_or(G2{});
  if (point == G2{}) throw BadInput("its public key is no point of the right group");
  return point;
}

crypto::Digest PublicKey::digest() const {
  return crypto::Sha256("halftree PSI key").write(*this).finish();
}

SecretKey SecretKey::generate(crypto::Random& random) {
  return SecretKey(crypto::draw_elements<Scalar>(random, 1)[0]);
}

SecretKey::SecretKey(const Scalar& scalar)
    : scalar_(scalar),
      signing_seed_(crypto::Sha256("halftree PSI signing key").write(scalar).finish()),
      public_key_{crypto::bls::compress(ct::declassified(vuf_key_of(scalar))),
                  crypto::ed25519::public_key_of(*signing_seed_)} {}

SecretKey SecretKey::read(file::ContainerReader& reader) {
  reader.require_kind({file::Kind::psi_key}, "a PSI secret key (from keygen psi)");
  const Secret<Scalar> scalar = file::read_only_record<Scalar>(reader);
  if (!ct::declassified(scalar->is_canonical()) || ct::declassified(scalar->zero_mask()) != 0)
    throw BadInput("its key is out of range");
  SecretKey key(*scalar);
  reader.require_id(key.public_key_.id());
  return key;
}

void SecretKey::write(file::Sink& sink) const {
  file::write_only_record(sink, file::Kind::psi_key, public_key_.id(), bytes_in(*scalar_));
}

crypto::ed25519::Signature SecretKey::sign(Bytes message) const {
  return crypto::ed25519::sign(*signing_seed_, message);
}

Scalar ItemHasher::input_of(std::string_view item) {
  return Scalar::from_pad(input_hash_.write(key_).append(bytes_of(item)).finish().data());
}

Tag ItemHasher::tag_of(const Scalar& input, const G1::Compressed& value) {
  return load<Tag>(tag_hash_.write(input).write(value).finish().data());
}

}  // namespace halftree::psi
