// The correlations of cot-extend or vole-extend, or the triples of triple-gen, as they are pulled.
#pragma once

#include <memory>

#include "halftree/jobs/job.hpp"

namespace halftree::jobs {

/// After any failure but BadInput, it stays failed, and all that it has given is void.
class Supply {
 public:
  /// Meets the peer. The request has no output, and needs no `count`.
  Supply(Job job, Request request);

  /// Unless it is closed, the peer is told that this side has failed.
  ~Supply();

  /// The size of so many records. Triples are all of a, then of b, then of c, in whole bytes each.
  size_t bytes_for(size_t count) const;
  void next(size_t count, MutableBytes records);

  /// Empty where there is none.
  Bytes delta() const;

  /// Transfers chosen messages of `length` bytes, on a COT each. Choices are packed bits.
  ///@{
  void send(size_t count, size_t length, Bytes messages0, Bytes messages1);
  void receive(size_t count, size_t length, Bytes choices, MutableBytes messages);
  ///@}

  /// Returns once the peer has closed too.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace halftree::jobs
