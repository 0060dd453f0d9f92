#include "halftree/zk/prove.hpp"

#include "halftree/silent/stream.hpp"

namespace halftree::zk {

// A segment runs as soon as its correlations are there. Both parties have then pulled as many, so
// the VOLE's messages and the proof's keep one order.
Secret<Field> prove(channel::Session& session, const Setting& setting,
                    const std::vector<Section>& sections) {
  std::vector<Cost> costs;
  uint64_t needed = setting.degree - 1;
  for (const Section& section : sections) {
    const auto first = [&](Circuit& circuit) { section.statement(circuit, 0); };
    costs.push_back(section.segments == 0 ? Cost{} : cost_of(first, setting.degree));
    needed += section.segments * costs.back().correlations;
  }

  silent::Stream vole(session,
                      {.type = silent::Type::gold384,
                       .role = setting.is_prover ? silent::Role::receiver : silent::Role::sender,
                       .count = needed,
                       .security = silent::Security::malicious,
                       .base_ot = setting.base_ot,
                       .threads = setting.threads,
                       .shielded = silent::Role::receiver});
  Secret<Field> delta = vole.delta_as<Field>();
  const std::unique_ptr<Proof> proof = setting.is_prover
                                           ? Proof::as_prover(session, setting.degree)
                                           : Proof::as_verifier(session, setting.degree, *delta);
  SecretVector<Wire> keys;
  const auto wires_of = [&](Bytes shares) -> std::span<const Wire> {
    if (setting.is_prover) return silent::words_of<Wire>(shares);
    keys.clear();
    for (const Field& key : silent::words_of<Field>(shares)) keys.push_back({{}, key});
    return keys;
  };

  for (size_t i = 0; i < sections.size(); ++i) {
    const Section& section = sections[i];
    uint64_t segment = 0;
    const auto run_segment = [&](Bytes shares) {
      proof->add_segment([&](Circuit& circuit) { section.statement(circuit, segment); }, costs[i],
                         wires_of(shares));
      if (section.after) section.after(segment, proof->challenge());
      ++segment;
    };
    const size_t size = costs[i].correlations;
    vole.next_in_batches(section.segments * size, size, run_segment);
    while (segment < section.segments) run_segment({});  // If they need no correlations.
  }
  vole.next_in_batches(vole.left(), vole.left(),
                       [&](Bytes masks) { proof->finish(wires_of(masks)); });
  return delta;
}

}  // namespace halftree::zk
