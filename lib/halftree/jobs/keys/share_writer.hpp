// Prints one party's shares, between the stamps that let combine check them.
#pragma once

#include "halftree/jobs/keys/answer.hpp"
#include "halftree/jobs/values/value_writer.hpp"

namespace halftree::jobs {

class ShareWriter {
 public:
  /// `format` and `bare`.
  static Options options();

  /// Opens the call's `out`. `answer` must outlive this.
  ShareWriter(Call& call, const Answer& answer);

  /// For all but writing.
  const ValueWriter& values() const { return values_; }

  /// As in ValueWriter.
  ///@{
  void write(Bytes encoded, size_t count);
  void encode_and_write(Bytes vector, size_t count);
  void finish();
  ///@}

 private:
  void open();
  void write(Stamp stamp) const;

  const Answer& answer_;
  ValueWriter values_;
  bool is_stamped_;
  bool has_opened_ = false;
  uint64_t count_ = 0;
};

}  // namespace halftree::jobs
