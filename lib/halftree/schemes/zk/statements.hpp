// Statements about one Boolean circuit. They are gathered before a proof, which must know its size,
// and all but a few megabytes of them wait on disk, in a file with no name. A prover's secret
// inputs are among them.
#pragma once

#include "halftree/core/crypto/hash.hpp"
#include "halftree/io/file/spool.hpp"
#include "halftree/schemes/zk/program.hpp"

namespace halftree::zk {

/// A byte for each bit of the circuit's inputs or outputs, each value from its lowest.
struct Claim {
  explicit Claim(const Program& program)
      : is_secret(program.input_bits),
        inputs(program.input_bits),
        outputs(program.outputs.size()) {}

  std::vector<uint8_t> is_secret;
  SecretBytes inputs;  ///< The verifier has zeros for the secret ones.
  std::vector<uint8_t> outputs;
};

class Statements {
 public:
  using Digest = std::array<uint8_t, 64>;

  /// `program` must outlive this.
  explicit Statements(const Program& program) : program_(program) {}

  /// It does not check that the claim is true.
  void add(const Claim& claim);
  void read(uint64_t number, Claim& claim) const;

  const Program& program() const { return program_; }
  uint64_t count() const { return count_; }

  /// The bits that the prover must commit to: secret inputs, and ANDs.
  uint64_t commitments() const { return secret_bits_ + count_ * program_.ands; }

  /// Of what both parties know. No more may be added after the second.
  ///@{
  Digest program_digest() const;
  const Digest& digest();
  ///@}

 private:
  size_t record_bytes() const;

  const Program& program_;
  uint64_t count_ = 0;
  uint64_t secret_bits_ = 0;
  file::Spool records_;
  crypto::Sha512 hash_{"halftree statements"};
  std::optional<Digest> digest_;
  mutable SecretBytes packed_;
};

}  // namespace halftree::zk
