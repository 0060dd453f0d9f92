// Whether two parties hold the same bytes, against a malicious peer.
//
// The holder of Delta commits first, under a fresh nonce, and opens only if the other's value
// agrees. Its own value, or even a hash of it, would let a cheat search for a small Delta offline;
// this way the cheat gets one guess. The other party's value is shown, so on failure it must be
// worthless.
#pragma once

#include <string_view>

#include "halftree/core/base/secret.hpp"
#include "halftree/io/channel/session.hpp"

namespace halftree::ot {

/// Unless the values agree, both throw CheckFailed with the message `failure`. The commitment
/// binds at `level`.
///@{
void commit_and_compare(channel::Session& session, Bytes value, std::string_view failure,
                        unsigned level = 128);
void show_and_compare(channel::Session& session, Bytes value, std::string_view failure,
                      unsigned level = 128);
///@}

}  // namespace halftree::ot
