#include "halftree/schemes/psi/vuf_points.hpp"

namespace halftree::psi {

namespace bls = crypto::bls;

void send_generator_multiples(channel::Channel& channel, std::span<const Scalar> scalars) {
  SecretVector<G1> points(scalars.size());
  bls::generator_multiples(scalars, points);
  std::vector<G1::Compressed> compressed(points.size());
  for (size_t i = 0; i < points.size(); ++i) compressed[i] = bls::compress(points[i]);
  channel.send(channel::Message::vuf_points, bytes_of(std::span(compressed)));
}

SecretVector<G1> receive_points(channel::Channel& channel, size_t count, unsigned threads) {
  std::vector<G1::Compressed> sent(count);
  channel.receive(channel::Message::vuf_points, mutable_bytes_of(std::span(sent)));
  SecretVector<G1> points(count);
  if (!bls::decompress_all(sent, points, threads)) {
    throw CheckFailed(
        "the server sent a point outside the group: it cheats, or the line is tampered with");
  }
  return points;
}

void require_verified(const G2& key, std::span<const Scalar> inputs, std::span<const G1> values,
                      crypto::Random& random, unsigned threads) {
  if (!verify_vuf(key, inputs, values, random, threads))
    throw CheckFailed("the server's answer does not verify under its public key: it cheats");
}

void throw_wrong_key() {
  throw CheckFailed(
      "the server does not compute with the key that it shows: it cheats, or the line is tampered "
      "with");
}

}  // namespace halftree::psi
