// A server's side of two-server private information retrieval (Gilboa and Ishai, "Distributed Point
// Functions and Their Applications").
//
// The answer to a `bit` key is the XOR of the records where its share is 1, so two servers' answers
// XOR to the record at alpha. Every record is read for every key, under a mask. The servers must
// not collude, and nothing shows the client that an answer is honest.
#pragma once

#include "halftree/core/base/secret.hpp"
#include "halftree/schemes/fss/evaluator.hpp"

namespace halftree::fss {

class PirServer {
 public:
  PirServer(const Shape& shape, size_t record_bytes)
      : evaluator_(shape), record_bytes_(record_bytes) {
    require_bits(shape);
  }

  /// Throws BadInput unless the shape's group is `bit`.
  static void require_bits(const Shape& shape) {
    if (shape.group().family() != arith::Group::Family::bit) {
      throw BadInput("a PIR query is a key over the group bit, not ", shape.group().name(),
                     "; make it with `group` bit");
    }
  }

  const Shape& shape() const { return evaluator_.shape(); }

  /// XORs into `answers`, a record for each key, the part that comes from `records`, whose first
  /// is number `first`. A database can so be taken in pieces, in any order.
  void accumulate(const Keys& keys, Index first, Bytes records, MutableBytes answers) {
    expects(records.size() % record_bytes_ == 0 && answers.size() == keys.size() * record_bytes_,
            "records are whole, and there is an answer for each key");
    const size_t count = records.size() / record_bytes_;
    const MutableBytes selection = selection_.room(ceil_div(count, 8));
    for (size_t i = 0; i < keys.size(); ++i) {
      evaluator_.range(keys.slice(i, 1), first, count, selection);
      kernel::active().xor_selected(records.data(), record_bytes_, count, selection.data(),
                                    &answers[i * record_bytes_]);
    }
  }

 private:
  Evaluator evaluator_;
  size_t record_bytes_;
  SecretBytes selection_;
};

}  // namespace halftree::fss
