// 1-of-2 OT of chosen messages, on a stream of COTs: Beaver's "Precomputing Oblivious Transfer".
//
// The receiver shows what each choice differs from its COT's value by, and the sender adds Delta to
// the key if it does. The key, and the key plus Delta, are hashed to the two pads. Each call has a
// hash key of its own from the session, and the tweak is the COT's place in the stream. A message
// longer than a pad is masked by AES in counter mode under it, with a salt for each OT.
//
// It is as secure as the stream's mode, and constant time in messages and choices. The parties take
// turns, and hold a few megabytes besides their callers' buffers.
#pragma once

#include "halftree/schemes/silent/stream.hpp"

namespace halftree::silent {

/// `count` transfers of `length` bytes, which spend as many COTs. `cots` was opened on `session`.
/// Messages lie end to end, and choices are packed from the lowest bit.
///
/// A wrong stream or buffer is BadInput, and does no harm. Unless the peer gives the same count and
/// length, and has pulled as many, it is PeerError. That and any other failure ends the stream.
///@{
void send_chosen(channel::Session& session, Stream& cots, uint64_t count, size_t length,
                 Bytes messages0, Bytes messages1);
void receive_chosen(channel::Session& session, Stream& cots, uint64_t count, size_t length,
                    Bytes choices, MutableBytes chosen);
///@}

}  // namespace halftree::silent
