// Both parties of a silent extension, with all that they were given.
#pragma once

#include <array>
#include <string>

#include "halftree/schemes/silent/records.hpp"
#include "testing/editor.hpp"

namespace halftree::testing {

inline constexpr std::array kTypes = {silent::Type::cot, silent::Type::gf128, silent::Type::p61,
                                      silent::Type::gold384, silent::Type::bls_fr};
inline constexpr std::array kModes = {silent::Security::malicious, silent::Security::semi_honest};

/// The parties' places in arrays.
inline constexpr size_t kSender = 0;
inline constexpr size_t kReceiver = 1;

/// The least count whose plan has a round of LPN.
uint64_t first_lpn_count(silent::Type type);

struct Collected {
  /// Takes all of a stream, as far as it gets.
  void drain(silent::Stream stream);

  bool empty() const { return delta.empty() && shares.empty(); }
  /// In hex.
  std::string digest() const;

  Buffer delta;
  Buffer shares;
};

/// Whether both have `count` shares, and mac = key + value * Delta in each.
bool are_correlated(silent::Type type, uint64_t count, const Collected& sender,
                    const Collected& receiver);

struct Run {
  silent::Type type;
  uint64_t count;
  silent::Security security = silent::Security::malicious;
  unsigned threads = 1;
  uint64_t seed = 0;
  std::array<bool, 2> compresses{};
  std::array<Edit, 2> edits{};
  silent::Role shielded = silent::Role::sender;

  silent::Request request(size_t party) const;
  silent::Description description(size_t party, bool is_random_ot = false) const;
  std::string name() const;

  /// One party's part, which gives the file of its seed.
  Buffer compress(channel::Session& session, size_t party) const;
  /// With no `outputs`, it only checks the seed.
  void expand(const Buffer& seed_file, size_t party, Collected* outputs) const;
};

struct Extended {
  /// A party that compresses gets a seed, and no outputs.
  explicit Extended(Run what);

  std::string errors() const { return outcomes[0].message + outcomes[1].message; }

  bool is_valid() const {
    return are_correlated(run.type, run.count, outputs[kSender], outputs[kReceiver]);
  }

  Run run;
  std::array<Outcome, 2> outcomes;
  std::array<Collected, 2> outputs;
  std::array<Buffer, 2> seeds;
  std::string transcript;
};

}  // namespace halftree::testing
