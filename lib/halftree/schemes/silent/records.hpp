// A stream as the records of halftree-correlations(5): its own shares, or random OTs from its COTs.
#pragma once

#include "halftree/schemes/silent/correlation_file.hpp"
#include "halftree/schemes/silent/stream.hpp"

namespace halftree::silent {

/// It fails as its stream does.
class Records {
 public:
  /// The session gives their id, as it gives a file's. Random OTs need a type of COT.
  Records(channel::Session& session, const Request& request, bool is_random_ot);
  Records(const Description& description, Stream stream);

  const Description& description() const { return description_; }

  /// What is pulled from it is skipped here.
  Stream& stream() { return stream_; }

  /// Empty unless the description has one.
  Bytes delta() const { return description_.has_delta() ? stream_.delta() : Bytes{}; }

  /// As Stream's, with description().record_bytes() for each.
  ///@{
  void next(uint64_t count, MutableBytes records);
  void next(uint64_t count, const Take& take);
  ///@}

  /// Writes the whole file. It needs a count, and that none has been pulled.
  void write(file::Sink& sink);

 private:
  Bytes random_ots(uint64_t first, Bytes cots);
  template <class Hash, AnyNode Node>
  Bytes hashed(const Hash& hash, uint64_t first, std::span<const Node> cots);

  Description description_;
  Stream stream_;
  SecretBytes pads_, records_;
};

}  // namespace halftree::silent
