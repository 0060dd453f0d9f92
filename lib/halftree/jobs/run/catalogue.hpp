// Every command. Each parses its options, calls the library, and prints.
#pragma once

#include "support/command.hpp"

namespace halftree::cli {

/// In the order of the help.
std::vector<Command> every_command();

Command dpf_gen();
Command dcf_gen();
Command dmpf_gen();
Command dmif_gen();
Command dpf_eval();
Command combine();
Command pprf_gen();
Command pprf_puncture();
Command pprf_eval();
Command cot_extend();
Command vole_extend();
Command triple_gen();
Command pcg_expand();
Command psi_encode();
Command psi_merge();
Command psi_update();
Command psi_patch();
Command psi_serve();
Command psi_query();
Command psi_match();
Command oprf_serve();
Command oprf_query();
Command oprf_eval();
Command avc_commit();
Command avc_open();
Command avc_verify();
Command zk_prove();
Command zk_verify();
Command keygen();
Command inspect();
Command export_part();
Command check();
Command bench();

}  // namespace halftree::cli
