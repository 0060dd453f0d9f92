#include "halftree/core/base/benchmark.hpp"
#include "halftree/io/channel/memory.hpp"
#include "halftree/schemes/triple/foleage.hpp"
#include "halftree/schemes/triple/triple_file.hpp"

namespace halftree::triple {
namespace {

struct Discard final : file::Sink {
  void write(std::initializer_list<Bytes> /*pieces*/) override {}
};

// A whole run, from base OT to the file's frames. Each party has one thread.
Benchmark::Work from_cot() {
  constexpr uint64_t kCount = uint64_t{1} << 25;
  return {kCount, channel::run_pair([](channel::Session& session, unsigned party) {
            const silent::Request request = silent::triple_request(party, kCount, {}, 1);
            Discard nowhere;
            TripleWriter writer(nowhere, {party, kCount});
            silent::TripleStream(session, request).next(kCount, [&](const Triples& triples) {
              writer.put(triples);
            });
          })};
}

Benchmark::Work without_dealer(const Foleage& ring) {
  return {ring.triples(), channel::run_pair([&](channel::Session& session, unsigned party) {
            Discard nowhere;
            file::FramedWriter seed(nowhere, {});
            generate_seed(session, party, {}, ring, ring.triples(), seed);
          })};
}

// One instance, from the seed's bytes to the file's frames.
class Expansion {
 public:
  explicit Expansion(const Foleage& ring) : description_{0, ring.triples(), ring} {
    Discard nowhere;
    file::FramedWriter own(seed_, description_.header(file::Kind::triple_seed));
    file::FramedWriter other(nowhere, {});
    crypto::SystemRandom random;
    deal_seeds_vartime(ring, ring.triples(), random, {&own, &other}, [](uint64_t) {});
    own.finish();
  }

  uint64_t operator()() const {
    file::Input input(seed_.bytes);
    file::ContainerReader container(input);
    Discard nowhere;
    TripleWriter writer(nowhere, description_);
    expand_seed(container, 1, [&](const Triples& triples) { writer.put(triples); });
    return description_.count;
  }

 private:
  Description description_;
  file::MemorySink seed_;
};

}  // namespace

Benchmarks benchmarks() {
  Benchmarks rows = {protocol_benchmark("triple/cot", "triple", from_cot)};
  for (Foleage ring : {Foleage{}, Foleage{3, 27}}) {
    for (const fss::Scheme scheme : {fss::Scheme::big_state, fss::Scheme::sum}) {
      ring.scheme = scheme;
      const std::string name =
          concat("triple/foleage/c", +ring.polynomials, "-t", +ring.weight, "/", name_of(scheme));
      rows.push_back(benchmark_of<Expansion>(name + "/expand", "triple", ring));
      // Without a dealer, big-state keys take minutes.
      if (ring.is_insecure() || scheme == fss::Scheme::big_state) continue;
      rows.push_back(
          protocol_benchmark(name + "/seed", "triple", [=] { return without_dealer(ring); }));
    }
  }
  return rows;
}

}  // namespace halftree::triple
