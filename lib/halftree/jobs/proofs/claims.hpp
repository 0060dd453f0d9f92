// Reads what a proof is about: a circuit, its statements, and for a prover their witnesses.
#pragma once

#include <optional>
#include <string>

#include "halftree/zk/statements.hpp"

namespace halftree::cli {

zk::Program read_circuit(const std::string& path);

/// For a prover, it throws CheckFailed at the first statement that its witness does not satisfy. A
/// statement with no secret input takes no witness line. What is malformed throws BadInput.
zk::Statements read_statements(const zk::Program& program, const std::string& path,
                               const std::optional<std::string>& witness_path, bool is_prover);

}  // namespace halftree::cli
