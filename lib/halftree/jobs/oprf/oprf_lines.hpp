// The lines or cells that an OPRF is applied to, and its outputs, in batches on several threads.
#pragma once

#include <functional>
#include <span>

#include "halftree/oprf/keys.hpp"
#include "support/call.hpp"
#include "support/oprf_inputs.hpp"
#include "support/value_writer.hpp"

namespace halftree::cli {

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
  jobs::SetReader set_;
  OprfInputs inputs_;
  ValueWriter writer_;
  bool is_terminal_;
};

}  // namespace halftree::cli
