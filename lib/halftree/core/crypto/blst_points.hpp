// Between bls12_381.hpp's types and blst's. Only its own source files include this.
#pragma once

#include <blst.h>

#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/bls12_381.hpp"

namespace halftree::crypto::bls {

static_assert(sizeof(G1) == sizeof(blst_p1_affine) && sizeof(G2) == sizeof(blst_p2_affine));

inline blst_p1_affine* raw(G1& point) { return reinterpret_cast<blst_p1_affine*>(&point); }
inline blst_p2_affine* raw(G2& point) { return reinterpret_cast<blst_p2_affine*>(&point); }
inline const blst_p1_affine* raw(const G1& point) { return raw(const_cast<G1&>(point)); }
inline const blst_p2_affine* raw(const G2& point) { return raw(const_cast<G2&>(point)); }

/// A point in Jacobian coordinates, where additions need no inverse.
using Jacobian = blst_p1;

inline SecretVector<Jacobian> to_jacobian(std::span<const G1> points) {
  SecretVector<Jacobian> converted(points.size());
  for (size_t i = 0; i < points.size(); ++i) blst_p1_from_affine(&converted[i], raw(points[i]));
  return converted;
}

/// It takes one inverse for all.
inline void to_affine(std::span<const Jacobian> points, std::span<G1> converted) {
  expects(points.size() == converted.size(), "each point has a place");
  if (points.empty()) return;
  const std::array<const Jacobian*, 2> list = {points.data(), nullptr};  // Null: the rest follow.
  blst_p1s_to_affine(raw(converted[0]), list.data(), points.size());
}

inline G1 to_affine(const Jacobian& point) {
  G1 converted{};
  blst_p1_to_affine(raw(converted), &point);
  return converted;
}

/// Right for all points: equal, opposite, or the identity.
inline void add_to(Jacobian& sum, const G1& point) {
  blst_p1_add_or_double_affine(&sum, &sum, raw(point));
}

}  // namespace halftree::crypto::bls
