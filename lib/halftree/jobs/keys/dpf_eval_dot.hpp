// dpf-eval --dot: a server's answers to PIR queries.
#pragma once

#include "halftree/jobs/answer.hpp"
#include "support/call.hpp"
#include "support/key_source.hpp"

namespace halftree::cli {

/// Writes, for each key, the XOR of the records of --dot at which its share is 1.
void retrieve(Call& call, KeySource& source, jobs::Answer& answer);

}  // namespace halftree::cli
