// zk-prove and zk-verify.
#include "commands/commands.hpp"
#include "halftree/zk/boolean_proof.hpp"
#include "support/call.hpp"
#include "support/claims.hpp"
#include "support/level.hpp"
#include "support/log.hpp"
#include "support/progress.hpp"

namespace halftree::cli {
namespace {

template <bool kIsProver>
void run(Call& call) {
  const unsigned level = level_from(call);
  Setting setting{base_ot_from(call), call.threads()};
  Peer& peer = call.peer();
  const zk::Program program = read_circuit(call.text("--circuit"));
  const bool has_witness = kIsProver && call.has("--witness");
  zk::Statements statements = read_statements(
      program, call.text("--statement"),
      has_witness ? std::optional(call.text("--witness")) : std::nullopt, kIsProver);

  channel::Session& session = peer.meet(
      {.protocol = "zk",
       .role = {kIsProver ? 1 : 0, {"zk-verify", "zk-prove"}, "the command"},
       .parameters = {{"--level", call.text("--level")}, {"--base-ot", call.text("--base-ot")}}});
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
             {"--circuit", "FILE", "A circuit in Bristol Fashion",
              Option::kRequired | Option::kInput},
             {"--statement", "FILE",
              "On each line: its inputs, with ? for a secret one, and its outputs",
              Option::kRequired | Option::kInput},
         } +
         own + Options{level_option(), base_ot_option()} + link_options(Station::equal);
}

}  // namespace

Command zk_prove() {
  return {"zk-prove", "Prove that you know a circuit's secret inputs, without showing them",
          "halftree zk-prove --circuit aes_128.txt --statement st.txt --witness w.txt --connect "
          "127.0.0.1:7003",
          options_around({{"--witness", "FILE",
                           "On each line: a number for each ? of that statement", Option::kInput}}),
          run<true>};
}

Command zk_verify() {
  return {"zk-verify", "Verify such a proof",
          "halftree zk-verify --circuit aes_128.txt --statement st.txt --listen 127.0.0.1:7003",
          options_around({}), run<false>};
}

}  // namespace halftree::cli
