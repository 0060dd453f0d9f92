// Reads what a proof is about: a circuit, its statements, and for a prover their witnesses.
#pragma once

#include <optional>
#include <string>

#include "halftree/io/file/source.hpp"
#include "halftree/schemes/zk/statements.hpp"

namespace halftree::jobs {

zk::Program read_circuit(const file::Source& source);

/// For a prover, it throws CheckFailed at the first statement that its witness does not satisfy. A
/// statement with no secret input takes no witness line. What is malformed throws BadInput.
zk::Statements read_statements(const zk::Program& program, const file::Source& source,
                               const std::optional<file::Source>& witnesses, bool is_prover);

}  // namespace halftree::jobs
