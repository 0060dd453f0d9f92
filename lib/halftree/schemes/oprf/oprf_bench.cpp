#include "halftree/core/base/benchmark.hpp"
#include "halftree/core/crypto/field_stream.hpp"
#include "halftree/io/channel/memory.hpp"
#include "halftree/schemes/oprf/offline.hpp"
#include "halftree/schemes/oprf/online.hpp"
#include "halftree/schemes/oprf/request.hpp"

namespace halftree::oprf {
namespace {

struct Power {
  uint64_t operator()() {
    raise_to_g(elements);
    return elements.size();
  }

  crypto::SystemRandom random;
  SecretVector<Field> elements = crypto::draw_elements<Field>(random, 512);
};

void run_server(channel::Session& session, const Order& order, const SecretKey& key) {
  ServerStock stock = prepare_as_server(session, order, key);
  Masks masks;
  while (stock.size() > 0) {
    const size_t count = std::min(stock.size(), kMaxBatch);
    if (order.security == Security::half_malicious) masks.prepare(session.random(), count);
    answer(session, stock.split_off(count), masks);
  }
}

void run_client(channel::Session& session, const Order& order, const PublicKey& key) {
  ClientStock stock = prepare_as_client(session, order, key);
  Hasher hasher;
  for (uint64_t first = 0; stock.size() > 0; first += kMaxBatch) {
    std::vector<Field> inputs(std::min(stock.size(), kMaxBatch));
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = hasher.input_of(bytes_in(first + i));
    Evaluation evaluation(session, stock.split_off(inputs.size()), inputs);
    evaluation.receive(session, key);
    const SecretVector<Field> values = std::move(evaluation).finish();
    for (size_t i = 0; i < values.size(); ++i) hasher.o_gold(bytes_in(first + i), values[i]);
  }
}

// O-Gold, from base OT on. Each party has one thread.
Benchmark query(const std::string& name, const Order& order) {
  return protocol_benchmark("oprf/" + name, "input", [order]() -> Benchmark::Work {
    crypto::SystemRandom random;
    const SecretKey key = SecretKey::generate(random);
    return {order.count, channel::run_pair([&](channel::Session& session, unsigned party) {
              party == 0 ? run_server(session, order, key)
                         : run_client(session, order, key.public_key());
            })};
  });
}

}  // namespace

Benchmarks benchmarks() {
  Benchmarks rows = {benchmark_of<Power>("oprf/power", "power"),
                     query("half-malicious/just-one", {1, Security::half_malicious}),
                     query("half-malicious/million", {1'000'000, Security::half_malicious}),
                     query("malicious/just-one", {1}), query("malicious/100000", {100'000})};
  for (const unsigned phi : {1, 2, 4, 8}) {
    rows.push_back(query(concat("malicious/phi-", phi), {.count = 10'000, .phi = phi}));
  }
  return rows;
}

}  // namespace halftree::oprf
