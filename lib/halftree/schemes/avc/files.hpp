// Commitments, states and openings as files. halftree-commitments(5) gives the bytes. Readers throw
// BadInput, and leave the file's name to the caller.
#pragma once

#include "halftree/io/file/container.hpp"
#include "halftree/io/file/ledger.hpp"
#include "halftree/schemes/avc/avc.hpp"

namespace halftree::avc {

/// What the header of any of the three says.
Shape shape_of(const file::Header& header);

void write_commitment(file::Sink& sink, const Commitment& commitment);
Commitment read_commitment(file::ContainerReader& container);

void write_opening(file::Sink& sink, const Commitment& commitment, const Opening& opening);
/// For a verifier, who names the indices: a committer that chose them could hide a false message.
/// Throws CheckFailed unless the opening is for `commitment`, and hides those.
Opening read_opening(file::ContainerReader& container, const Commitment& commitment,
                     std::span<const uint32_t> hidden);
/// Only to describe one.
Opening read_opening(file::ContainerReader& container);

void write_state(file::Sink& sink, const file::Ledger& ledger, const State& state);

struct StateFile {
  State state;
  bool is_opened = false;  ///< By its own mark.

  static StateFile read(file::ContainerReader& container);
};

/// Opens the state in the file `path`. Before it writes anything, it records the indices, durably,
/// in `ledger` and in the file. From then on it refuses others, for every copy of the file too.
void open_file(const std::string& path, const file::Ledger& ledger,
               std::span<const uint32_t> hidden, file::Sink& opening);

}  // namespace halftree::avc
