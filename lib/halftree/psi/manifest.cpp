#include "halftree/psi/manifest.hpp"

#include <bit>

#include "halftree/base/number.hpp"
#include "halftree/psi/label.hpp"

namespace halftree::psi {
namespace {

using crypto::ed25519::Signature;

constexpr unsigned kFalseMatchBits = 50;
constexpr unsigned kMaxDepth = 8;

ByteWriter fields_of(const Manifest& manifest) {
  ByteWriter writer;
  writer.write(manifest.key).write(manifest.serial).write(manifest.count);
  writer.write(manifest.capacity).write(manifest.file_bytes).write(manifest.label_width);
  manifest.rule.write(writer);
  manifest.root.write(writer.write(manifest.tag_bits).write(manifest.depth));
  return writer;
}

crypto::Digest digest_of(Bytes fields) {
  return crypto::Sha256("halftree PSI encoding").append(fields).finish();
}

}  // namespace

unsigned tag_bits_for(uint64_t capacity) { return kFalseMatchBits + std::bit_width(capacity - 1); }

ItemRule ItemRule::read(ByteReader& reader) {
  const ItemRule rule{items::Normalization::from_byte(reader.read<uint8_t>()),
                      reader.read<uint8_t>()};
  if (rule.columns == 0) throw BadInput("its items have no columns");
  return rule;
}

void ItemRule::write(ByteWriter& writer) const {
  writer.write(normalization.byte()).write(columns);
}

void Manifest::require_key(const PublicKey& wanted, std::string_view name,
                           std::string_view source) const {
  if (key == wanted) return;
  throw CheckFailed(name, " was made under another key (", to_hex(bytes_in(key.id())),
                    ") than that of ", source, " (", to_hex(bytes_in(wanted.id())),
                    "); if the key has been rotated, use the current one of both");
}

crypto::Digest Manifest::digest() const { return digest_of(fields_of(*this).bytes()); }

Manifest::Signed Manifest::sign(const SecretKey& signer) const {
  ByteWriter writer = fields_of(*this);
  writer.write(signer.sign(digest()));
  expects(signer.public_key() == key && writer.bytes().size() == sizeof(Signed),
          "a manifest is signed by its own key");
  return load<Signed>(writer.bytes().data());
}

Manifest Manifest::open(const Signed& bytes) {
  const Bytes fields = Bytes(bytes).first(bytes.size() - sizeof(Signature));
  ByteReader reader(fields);
  const auto key = reader.read<PublicKey>();
  if (!crypto::ed25519::verify(key.signer, digest_of(fields),
                               load<Signature>(&bytes[fields.size()]))) {
    throw CheckFailed("its signature fails: it has been altered; get another copy");
  }

  const auto [serial, count, capacity, file_bytes] = reader.read<std::array<uint64_t, 4>>();
  const Manifest manifest{key,
                          serial,
                          count,
                          capacity,
                          file_bytes,
                          reader.read<uint32_t>(),
                          ItemRule::read(reader),
                          reader.read<uint8_t>(),
                          reader.read<uint8_t>(),
                          Link::read(reader)};
  // With labels a leaf can have few tags, each of which then bears more of its link.
  const uint64_t entry_bytes =
      sizeof(Tag) * (manifest.label_width > 0 ? 2 : 1) + seal_bytes(manifest.label_width);
  if (manifest.label_width > kMaxLabelBytes || capacity == 0 || capacity > kMaxCapacity ||
      count > capacity || manifest.tag_bits != tag_bits_for(capacity) ||
      manifest.depth > kMaxDepth || file_bytes > 1024 + count * entry_bytes) {
    throw BadInput("its manifest holds impossible numbers");
  }
  return manifest;
}

}  // namespace halftree::psi
