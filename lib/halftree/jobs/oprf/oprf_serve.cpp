// oprf-serve, and oprf-eval, which is the same key's function with no client.
#include "halftree/jobs/oprf/oprf_lines.hpp"
#include "halftree/jobs/run/catalogue.hpp"
#include "halftree/jobs/run/container_file.hpp"
#include "halftree/jobs/run/serving.hpp"
#include "halftree/schemes/oprf/service.hpp"

namespace halftree::jobs {
namespace {

void serve(Call& call) {
  constexpr uint64_t kMostHeld = uint64_t{1} << 40;
  constexpr uint64_t kYear = uint64_t{366} * 24 * 3600;
  const uint64_t most_stock = call.number("max-stock", 0, kMostHeld);
  oprf::Budget live(most_stock, most_stock / 2);
  oprf::Vault vault(call.number("max-prepared", 0, kMostHeld),
                    std::chrono::seconds(call.number("prepared-ttl", 1, kYear)));
  const std::optional<ot::BaseOt> base_ot = only_base_ot(call);

  run_server(call, oprf::hello_for(0), [&]() -> Application {
    const auto key =
        std::make_shared<const oprf::SecretKey>(read_file<oprf::SecretKey>(call.source("key")));
    return {[&, key](const Guest& guest) {
              oprf::serve(
                  guest.session,
                  {*key, live, vault, guest.admit, base_ot, guest.admit_ahead, guest.provisions},
                  [&](const oprf::Served& served) {
                    guest.summary =
                        concat("answered=", served.answered, " prepared=", served.prepared);
                  });
            },
            [&, key] { vault.sweep(key->public_key().id(), oprf::Vault::Clock::now()); }};
  });
}

void evaluate(Call& call) {
  constexpr size_t kBatch = 512;
  const auto key = read_file<oprf::SecretKey>(call.source("key"));
  OprfLines lines(call);
  call.end_setup();
  OprfLines::Finish finish = [&](SecretVector<oprf::Field>& elements) {
    oprf::evaluate_gold(key.element(), elements);
  };
  lines.run(
      key.public_key(), kBatch,
      {[](size_t most) { return most; }, [&](std::span<const oprf::Field>) { return finish; }});
}

Options key_option() {
  return {
      {"key", "FILE", "The server's key, from 'keygen oprf'", Option::kRequired | Option::kInput}};
}

}  // namespace

Job oprf_serve() {
  return {"oprf-serve", "Evaluate a keyed function on clients' inputs, without seeing them",
          key_option() + serving_options("pq", "384M") +
              Options{
                  {"max-stock", "N", "Hold offline work for N evaluations of connected clients", 0,
                   "1048576"},
                  {"max-prepared", "N", "Keep at most N evaluations from `prepare`", 0, "4194304"},
                  {"prepared-ttl", "SECONDS", "Keep those for this long", 0, "86400"},
              },
          serve};
}

Job oprf_eval() {
  return {"oprf-eval", "Evaluate the OPRF with its key, and no peer",
          key_option() + OprfLines::options(), evaluate};
}

}  // namespace halftree::jobs
