// dpf-eval `dot`: a server's answers to PIR queries.
#pragma once

#include "halftree/jobs/keys/answer.hpp"
#include "halftree/jobs/keys/key_source.hpp"
#include "halftree/jobs/run/call.hpp"

namespace halftree::jobs {

/// Writes, for each key, the XOR of the records of `dot` at which its share is 1.
void retrieve(Call& call, KeySource& source, Answer& answer);

}  // namespace halftree::jobs
