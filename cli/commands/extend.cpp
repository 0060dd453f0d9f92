// cot-extend and vole-extend.
#include "commands/commands.hpp"
#include "halftree/silent/records.hpp"
#include "support/call.hpp"
#include "support/level.hpp"
#include "support/progress.hpp"

namespace halftree::cli {
namespace {

using silent::Role;
using silent::Security;
using silent::Type;

void extend(Call& call, Type type, bool is_random_ot, const channel::Hello& protocol) {
  silent::Request request{
      .type = type,
      .role = call.choice<Role>("--role", {{"sender", Role::sender}, {"receiver", Role::receiver}}),
      .count = call.number("--count", 1, silent::kMaxCount),
      .security = call.choice<Security>("--security", {{"malicious", Security::malicious},
                                                       {"semi-honest", Security::semi_honest}}),
      .base_ot = base_ot_from(call),
      .threads = call.threads()};
  Peer& peer = call.peer();
  file::Output& output = call.open_output(Secrecy::secret, Content::binary);
  silent::Description description{type,         request.role,  request.security,
                                  is_random_ot, request.count, {}};
  if (!call.has("--compress")) output.require_room(request.count * description.record_bytes());

  channel::Hello hello = protocol;
  hello.role = {.party = static_cast<unsigned>(request.role), .names = {"sender", "receiver"}};
  hello.parameters.push_back({"--count", std::to_string(request.count)});
  for (const char* name : {"--security", "--base-ot"})
    hello.parameters.push_back({name, call.text(name)});
  channel::Session& session = peer.meet(hello);

  Progress progress("correlations", &output);
  request.progress = [&](uint64_t count) {
    call.end_setup();
    peer.require_present();  // The messages in hand can make gigabytes.
    progress.advance(count, static_cast<double>(request.count));
  };
  description.id = crypto::block_of(session.next_id("file"));
  if (call.has("--compress")) {
    file::FramedWriter seed(output, description.seed_header());
    silent::extend_to_seed(session, request, seed);
    seed.finish();
  } else {
    silent::Records(description, silent::Stream(session, request)).write(output);
  }
}

void extend_cots(Call& call) {
  const auto level = level_from(call);
  extend(call, silent::cot_at(level),
         call.choice<bool>("--output", {{"cot", false}, {"rot", true}}),
         {.protocol = "cot-extend",
          .parameters = {{"--level", std::to_string(level)}, {"--output", call.text("--output")}}});
}

void extend_voles(Call& call) {
  const auto type = call.choice<Type>("--field", {{"p61", Type::p61},
                                                  {"gf128", Type::gf128},
                                                  {"gold384", Type::gold384},
                                                  {"bls-fr", Type::bls_fr}});
  extend(call, type, false,
         {.protocol = "vole-extend", .parameters = {{"--field", call.text("--field")}}});
}

Options options_around(const Options& own) {
  return Options{
             {"--role", "ROLE", "sender (Delta and keys) or receiver (values and MACs)",
              Option::kRequired},
             {"--count", "N", "How many correlations, up to 2^40", Option::kRequired},
         } +
         own +
         Options{
             {"--security", "MODE", "malicious or semi-honest", 0, "malicious"},
             base_ot_option(),
             {"--compress", "", "Write a short seed for pcg-expand instead"},
             out_option(),
         } +
         link_options(Station::equal);
}

}  // namespace

Command cot_extend() {
  return {"cot-extend", "Make correlated or random OTs with a peer",
          "halftree cot-extend --role sender --listen 127.0.0.1:7000 --count 10000000 --out s.cot",
          options_around({
              {"--output", "KIND", "cot, or rot for random OTs", 0, "cot"},
              level_option(),
          }),
          extend_cots};
}

Command vole_extend() {
  return {
      "vole-extend", "Make VOLE correlations with a peer",
      "halftree vole-extend --role sender --listen 127.0.0.1:7000 --field p61 --count 1000 --out "
      "s.vole",
      options_around({{"--field", "FIELD", "p61, gf128, gold384 or bls-fr", Option::kRequired}}),
      extend_voles};
}

}  // namespace halftree::cli
