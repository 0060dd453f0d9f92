// zk-prove and zk-verify.
#include "halftree/jobs/proofs/claims.hpp"
#include "halftree/jobs/run/call.hpp"
#include "halftree/jobs/run/catalogue.hpp"
#include "halftree/jobs/run/level.hpp"
#include "halftree/jobs/run/progress.hpp"
#include "halftree/schemes/zk/boolean_proof.hpp"

namespace halftree::jobs {
namespace {

template <bool kIsProver>
void run(Call& call) {
  const unsigned level = level_from(call);
  Setting setting{base_ot_from(call), call.threads()};
  Peer& peer = call.peer();
  const zk::Program program = read_circuit(call.source("circuit"));
  const bool has_witness = kIsProver && call.has("witness");
  zk::Statements statements = read_statements(
      program, call.source("statement"),
      has_witness ? std::optional(call.source("witness")) : std::nullopt, kIsProver);

  channel::Session& session =
      peer.meet({.protocol = "zk",
                 .role = {kIsProver ? 1 : 0, {"zk-verify", "zk-prove"}, "the command"},
                 .parameters = {{"level", call.text("level")}, {"base-ot", call.text("base-ot")}}});
  Progress progress("bits", nullptr);
  setting.progress = [&](uint64_t bits) {
    call.end_setup();
    progress.advance(bits, static_cast<double>(statements.commitments()));
  };
  (kIsProver ? zk::prove_statements : zk::verify_statements)(session, level, setting, statements);
  progress.erase();

  peer.confirm_written();  // The verifier's word is the verdict.
  peer.part();
  log::note(kIsProver ? "the verifier accepted " : "verified ", statements.count(),
            statements.count() == 1 ? " statement, " : " statements, ",
            statements.count() * program.ands, " AND gates");
}

Options options_around(const Options& own) {
  return Options{
             {"circuit", "FILE", "A circuit in Bristol Fashion",
              Option::kRequired | Option::kInput},
             {"statement", "FILE",
              "On each line: its inputs, with ? for a secret one, and its outputs",
              Option::kRequired | Option::kInput},
         } +
         own + Options{level_option(), base_ot_option()} + link_options(Station::equal);
}

}  // namespace

Job zk_prove() {
  return {"zk-prove", "Prove that you know a circuit's secret inputs, without showing them",
          options_around({{"witness", "FILE", "On each line: a number for each ? of that statement",
                           Option::kInput}}),
          run<true>};
}

Job zk_verify() { return {"zk-verify", "Verify such a proof", options_around({}), run<false>}; }

}  // namespace halftree::jobs
