#include "halftree/core/base/benchmark.hpp"
#include "halftree/io/channel/memory.hpp"
#include "halftree/schemes/dkg/keys.hpp"
#include "halftree/schemes/dkg/multi_keys.hpp"
#include "halftree/schemes/fss/evaluator.hpp"

namespace halftree::dkg {
namespace {

using arith::Group;
using fss::Function;
using fss::Layout;
using fss::Shape;

// Nothing takes time that depends on the shares, so they are all zero.
struct Shares {
  Shares(const Shape& shape, size_t count) : alphas(count), betas(count * shape.group().bytes()) {}

  std::vector<Index> alphas;
  std::vector<uint8_t> betas;
};

void expand(const Batch& batch) {
  const Shape& shape = batch.parameters.shape;
  const size_t tile = std::min(size_t{1} << shape.bits(), (size_t{8} << 18) / shape.group().bits());
  fss::Evaluator evaluator(shape);
  SecretBytes shares(shape.group().vector_bytes(tile));
  for (Index first = 0; first >> shape.bits() == 0; first += tile)
    evaluator.range({batch.parameters, batch.keys}, first, tile, shares);
}

// A whole run, from base OT on. A lone key is then expanded, as in the paper's Table 3.
Benchmark keys(const std::string& name, const Shape& shape, size_t count) {
  return protocol_benchmark(name, "key", [=]() -> Benchmark::Work {
    return {count, channel::run_pair([&](channel::Session& session, unsigned party) {
              const Shares shares(shape, count);
              const Batch batch =
                  generate_keys(session, party, {}, shape, shares.alphas, shares.betas);
              if (count == 1) expand(batch);
            })};
  });
}

Benchmark multi_key(fss::Scheme scheme, uint32_t points) {
  const fss::MultiShape shape(Function::point, scheme, 20, Group::parse("u64"), points);
  return protocol_benchmark(
      concat("two-party/dmpf/", name_of(scheme), "/", points), "key", [=]() -> Benchmark::Work {
        return {1, channel::run_pair([&](channel::Session& session, unsigned party) {
                  const Shares shares(shape.single(), points);
                  generate_multi_keys(session, party, {}, shape, shares.alphas, shares.betas);
                })};
      });
}

}  // namespace

Benchmarks benchmarks() {
  Benchmarks rows;
  for (const char* const group : {"xor128", "bit"}) {
    for (unsigned bits = 20; bits <= 28; bits += 2) {
      rows.push_back(keys(concat("two-party/dpf/", group, "/", bits),
                          {Function::point, Layout::wide, bits, Group::parse(group)}, 1));
    }
  }
  const Group word = Group::parse("u64");
  rows.push_back(keys("two-party/dpf/batch", {Function::point, Layout::wide, 12, word}, 10'000));
  rows.push_back(
      keys("two-party/dcf/batch", {Function::comparison, Layout::wide, 12, word}, 10'000));
  for (const fss::Scheme scheme : {fss::Scheme::sum, fss::Scheme::big_state}) {
    for (const uint32_t points : {5, 27, 256}) rows.push_back(multi_key(scheme, points));
  }
  return rows;
}

}  // namespace halftree::dkg
