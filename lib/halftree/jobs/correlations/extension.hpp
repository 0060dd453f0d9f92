// What the options of cot-extend, vole-extend or triple-gen ask of a silent extension.
#pragma once

#include "halftree/jobs/run/call.hpp"
#include "halftree/schemes/silent/extension.hpp"

namespace halftree::jobs {

/// With no `count`, it is open-ended.
struct Extension {
  silent::Request request;
  channel::Hello hello;
  bool is_random_ot = false;
};

Extension cots_asked(Call& call);
Extension voles_asked(Call& call);
Extension triples_asked(Call& call);

inline uint64_t count_asked(const Call& call, uint64_t most) {
  return call.has("count") ? call.number("count", 1, most) : silent::kOpenEnded;
}

inline channel::Parameter count_parameter(uint64_t count) {
  return {"count", count == silent::kOpenEnded ? "left open" : std::to_string(count)};
}

}  // namespace halftree::jobs
