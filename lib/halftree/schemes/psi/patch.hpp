// From one version of an encoding to the next, in one pass over it: by the server, which also
// writes a patch, and by a client that has that patch. halftree-encodings(5) gives the bytes.
//
// An encoding holds tags that are cut short, so here an item is its cut tag. One that shares it
// with another is taken for that other, which is the false match whose chance is 2^-50.
#pragma once

#include "halftree/core/base/setting.hpp"
#include "halftree/schemes/psi/encoding.hpp"
#include "halftree/schemes/psi/publish.hpp"

namespace halftree::psi {

/// Both have whole tags, in ascending order of rank, and labels just if the encoding has them. An
/// item that is added has only the labels given here, even if it is also removed.
struct Changes {
  EntryPass added;
  EntrySource removed;  ///< Any labels will do: they bring the items' keys.
  SortRoom room{};      ///< The update takes half of it.
};

/// The counts are of items.
struct Update {
  Manifest manifest;
  uint64_t added = 0;
  uint64_t removed = 0;
  uint64_t relabelled = 0;
  uint64_t present = 0;  ///< Were to be added, and were there as they are.
  uint64_t absent = 0;   ///< Were to be removed, and were not there.
};

/// Verifies `old`, which is under `key`, and writes the next version, whose `serial` is higher.
/// `patch` may be null. Throws BadInput past the capacity, at a label that is too long, or where
/// `destination`, that of `next`, refuses. Progress is in entries of `old`.
Update update_encoding(const Encoding& old, const SecretKey& key, uint64_t serial,
                       const Changes& changes, file::Sink& next, file::Sink* patch,
                       const Destination& destination, const OnProgress& progress);

class Patch {
 public:
  /// Verifies the signatures, under the key inside. Throws BadInput at damage, and CheckFailed at
  /// forgery.
  static Patch read(file::ContainerReader& container);

  /// The digest of the encoding that it applies to, and the manifest of the one that it makes.
  ///@{
  const crypto::Digest& base() const { return base_; }
  const Manifest& manifest() const { return manifest_; }
  ///@}

  uint64_t edits() const { return edits_; }

  /// Verifies `old`, which has the base's digest, and writes the next version. Throws CheckFailed
  /// before the end unless that is the one that was signed, and BadInput if `destination` refuses
  /// it.
  void apply(const Encoding& old, file::Sink& next, const Destination& destination,
             const OnProgress& progress) const;

 private:
  Patch() = default;

  crypto::Digest base_{};
  Manifest::Signed signed_manifest_;
  Manifest manifest_;
  uint64_t edits_ = 0;
  file::Spool frames_;  // Each is its size in four bytes, and then whole edits.
};

}  // namespace halftree::psi
