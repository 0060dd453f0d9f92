// Where dealt key pairs go: two binary files, or lines of KEY0<TAB>KEY1.
#pragma once

#include <array>
#include <vector>

#include "halftree/core/crypto/random.hpp"
#include "halftree/io/file/armor.hpp"
#include "halftree/jobs/run/call.hpp"
#include "halftree/schemes/fss/key_file.hpp"

namespace halftree::jobs {

/// Refuses a key that is too long for a line.
void require_room_in_line(size_t key_bytes);

/// What `out`, `out0` and `out1` name: one output for text, or one for each party.
class PairOutputs {
 public:
  explicit PairOutputs(Call& call);

  file::Output* text() const { return text_; }
  file::Output& half(unsigned party) const { return *halves_.at(party); }

  /// Refuses a key that the output cannot take.
  void require_room(size_t key_bytes) const;
  void write(const std::array<fss::MultiKey, 2>& keys, Block id) const;

 private:
  file::Output* text_ = nullptr;
  std::array<file::Output*, 2> halves_{};
};

class KeySink {
 public:
  /// `out`, `out0` and `out1`.
  static Options options();

  /// One thread's pairs on their way out.
  struct Batch {
    size_t count = 0;
    std::array<SecretBytes, 2> keys;
    SecretBytes text;
    file::MemorySink container;
    file::Armor armor;
  };

  KeySink(Call& call, const fss::Shape& shape, crypto::Random& random);

  /// The text output, if there is one.
  const file::Output* text_output() const { return text_; }
  /// That, or else party 0's.
  const file::Output& first_output() const { return text_ != nullptr ? *text_ : outputs_.half(0); }

  /// Does the part of writing that threads can do side by side.
  void prepare(Batch& batch) const;
  void write(const Batch& batch);
  void finish();

 private:
  file::Header header(unsigned party, Block id) const;

  fss::Shape shape_;
  crypto::Random& random_;
  PairOutputs outputs_;
  file::Output* text_ = outputs_.text();
  std::vector<file::ContainerWriter> halves_;
};

}  // namespace halftree::jobs
