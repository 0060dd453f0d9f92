// The lines or cells that an OPRF is applied to, and its outputs, in batches on several threads.
#pragma once

#include <functional>
#include <span>

#include "halftree/jobs/oprf/oprf_inputs.hpp"
#include "halftree/jobs/run/call.hpp"
#include "halftree/jobs/values/value_writer.hpp"
#include "halftree/schemes/oprf/keys.hpp"

namespace halftree::jobs {

class OprfLines {
 public:
  static Options options();

  /// Checks the options, and opens the input and the output.
  explicit OprfLines(Call& call);

  OprfInputs& inputs() { return inputs_; }

  /// Turns a batch's inputs into their values, on any thread.
  using Finish = std::function<void(SecretVector<oprf::Field>&)>;

  struct Evaluator {
    /// Says how many of the lines that are there to take next, from 1 to `most`.
    std::function<size_t(size_t most)> size;
    /// Is given those, in order, and on one thread at a time.
    std::function<Finish(std::span<const oprf::Field> inputs)> start;
  };

  /// Prints an output for each line, without waiting for the next.
  void run(const oprf::PublicKey& key, size_t batch, const Evaluator& evaluator);

 private:
  enum class Function : uint8_t { o_gold, uc_gold, raw };
  class Job;

  void check(const OprfInputs::Row& row) const;
  void append_shown(std::string_view text, SecretBytes& shown) const;

  const Call& call_;
  Function function_;
  SetReader set_;
  OprfInputs inputs_;
  ValueWriter writer_;
  bool is_terminal_;
};

}  // namespace halftree::jobs
