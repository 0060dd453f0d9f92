#include "halftree/schemes/psi/vuf.hpp"

#include "testing/catch.hpp"
#include "testing/curve.hpp"
#include "testing/vectors.hpp"

namespace halftree::psi {
namespace {

using namespace testing;
namespace bls = crypto::bls;

Scalar scalar_in(const Json& number) {
  const std::string digits = number.text.substr(2);
  Buffer bytes = from_hex(std::string(64 - digits.size(), '0') + digits);
  std::ranges::reverse(bytes);
  return load<Scalar>(bytes.data());
}

struct Evaluated {
  G1s evaluate() const {
    G1s values(inputs.size());
    evaluate_vuf(secret, inputs, values);
    return values;
  }

  bool verifies(const G1s& values, unsigned threads = 1) {
    return verify_vuf(vuf_key_of(secret), inputs, values, random, threads);
  }

  Scalar secret = random_scalars(1, 7)[0];
  Scalars inputs = random_scalars(3);
  SeededRandom random;
};

TEST_CASE_METHOD(Evaluated, "The VUF gives the known answers", "[psi][vectors]") {
  const std::vector<Json> cases = known_answers("vuf");
  REQUIRE(cases.size() == 8);
  for (const Json& known : cases) {
    secret = scalar_in(known["sk"]);
    inputs = {scalar_in(known["x"])};
    CAPTURE(known["sk"].text);
    CHECK(to_hex(bls::compress(vuf_key_of(secret))) == known["pk"].text);
    CHECK(to_hex(bls::compress(evaluate()[0])) == known["f"].text);
    CHECK(verifies(evaluate()));
  }
}

TEST_CASE_METHOD(Evaluated, "VUF values verify together, unless one is wrong", "[psi]") {
  const size_t count = GENERATE(0, 1, 2, 87);
  CAPTURE(count);
  inputs = random_scalars(count);
  const G1s values = evaluate();
  CHECK(values == plain_vuf_of_each(secret, inputs));
  CHECK(verifies(values, 2));
  if (count == 0) return;
  for (const size_t i : {size_t{0}, count - 1}) {
    for (const G1& wrong : {G1{}, sum_of(values[i], bls::g1_generator()),
                            multiple_of(values[i], negated(Scalar::one())),
                            plain_vuf(secret + Scalar::one(), inputs[i])}) {
      G1s spoiled = values;
      spoiled[i] = wrong;
      CHECK_FALSE(verifies(spoiled));
    }
  }
}

TEST_CASE_METHOD(Evaluated, "Errors that would cancel without weights do not verify", "[psi]") {
  G1s values = evaluate();
  std::swap(values[0], values[1]);
  CHECK_FALSE(verifies(values));

  // Value i is to satisfy F * (sk + x) = g1. These give 2 * g1, 0.5 * g1 and 0.5 * g1.
  values = evaluate();
  const Scalar half = arith::inverse(scalar_of(2));
  bls::multiply(values, Scalars{scalar_of(2), half, half});
  CHECK_FALSE(verifies(values));
  ScriptedRandom equal_weights(Buffer(3 * sizeof(Block), 1));
  CHECK(verify_vuf(vuf_key_of(secret), inputs, values, equal_weights));
}

TEST_CASE_METHOD(Evaluated, "The identity is the value of -sk, and its only one", "[psi]") {
  inputs = {inputs[0], negated(secret), Scalar{}, inputs[0]};
  G1s values = evaluate();
  CHECK(values == plain_vuf_of_each(secret, inputs));
  CHECK(values[1] == G1{});
  CHECK(verifies(values));
  values[1] = bls::g1_generator();
  CHECK_FALSE(verifies(values));
  CHECK_FALSE(verifies(G1s(4)));
}

}  // namespace
}  // namespace halftree::psi
