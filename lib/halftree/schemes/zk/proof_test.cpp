// Proofs over correlations from a dealer.
#include "halftree/schemes/zk/proof.hpp"

#include <bit>

#include "testing/catch.hpp"
#include "testing/editor.hpp"
#include "testing/liar.hpp"
#include "testing/plain_gold.hpp"

namespace halftree::zk {
namespace {

using namespace testing;
using channel::Message;

constexpr std::array<size_t, 4> kDegrees = {2, 4, 16, 256};

using Statement = std::function<void(Circuit&)>;

// Gives a few shares at a time, so that segments straddle its pieces.
class Dealt final : public silent::Source {
 public:
  Dealt(Bytes delta, std::vector<Field> words, size_t width)
      : delta_(delta), words_(std::move(words)), width_(width) {}

  Bytes delta() const override { return delta_; }

  void pull(uint64_t count, MutableBytes /*room*/, const silent::Take& take) override {
    for (const size_t end = given_ + count; given_ < end;) {
      const size_t size = std::min(end - given_, 7 - given_ % 7);
      take(bytes_of(std::span(words_).subspan(given_ * width_, size * width_)));
      given_ += size;
    }
  }

 private:
  Bytes delta_;
  std::vector<Field> words_;
  size_t width_;  // Of a share, in words.
  size_t given_ = 0;
};

struct Trial {
  Trial(size_t its_degree, std::vector<Statement> its_segments)
      : degree(its_degree), segments(std::move(its_segments)) {}

  silent::Stream deal(bool is_prover, size_t count) const {
    std::vector<Field> words;
    for (size_t i = 0; i < count; ++i) {
      if (is_prover) words.push_back(values.at(i));
      words.push_back(is_prover ? plain::multiply_add(values[i], delta, keys[i]) : keys.at(i));
    }
    return {
        {silent::Type::gold384, is_prover ? silent::Role::receiver : silent::Role::sender, count},
        std::make_unique<Dealt>(is_prover ? Bytes{} : Bytes(bytes_in(delta)), std::move(words),
                                is_prover ? 2 : 1)};
  }

  void play(channel::Session& session, size_t party) {
    std::vector<Section> sections(segments.size());
    for (size_t i = 0; i < segments.size(); ++i) {
      sections[i] = {1,
                     [=, this](Circuit& circuit, uint64_t /*segment*/) {
                       Liar liar(circuit, party == 0 && lies.contains(i) ? lies.at(i) : Lies{});
                       segments[i](liar);
                     },
                     [=, this](uint64_t /*segment*/, const Block& challenge) {
                       challenges[party].push_back(challenge);
                     }};
    }
    prove(session, party == 0, degree, sections, [&](uint64_t count) {
      if (party == 0) correlations = count;
      return deal(party == 0, count + surplus);
    });
  }

  void run() {
    sent.clear();
    challenges = {};
    outcomes = run_parties(
        [&](channel::Session& session) {
          Editor editor(session, [&](Message kind, MutableBytes body) {
            if (edit) edit(kind, body);
            sent.emplace_back(body.size() / sizeof(Field));
            copy_bytes(mutable_bytes_of(std::span(sent.back())).data(), body);
          });
          play(editor.session(), 0);
        },
        [&](channel::Session& session) { play(session, 1); }, seed);
  }

  bool passes() { return run(), outcomes[0].ok() && outcomes[1].ok(); }
  bool is_caught(const std::string& words = "proof fails") {
    return run(), caught(outcomes[1], words);
  }

  size_t degree;
  std::vector<Statement> segments;
  SeededRandom random;
  Field delta = random_elements<Field>(random, 1)[0];
  std::vector<Field> values = random_elements<Field>(random, 1024);
  std::vector<Field> keys = random_elements<Field>(random, 1024);
  size_t surplus = 0;           // Of what is dealt.
  std::map<size_t, Lies> lies;  // By segment.
  Edit edit;
  uint64_t seed = 0;

  size_t correlations = 0;
  std::array<Outcome, 2> outcomes;
  std::array<std::vector<Block>, 2> challenges;
  std::vector<std::vector<Field>> sent;
};

// Each of these publishes three values, all of which it asserts something of.
void three_powers(Circuit& circuit) {
  circuit.square_repeatedly(circuit.random(), 3 * std::countr_zero(circuit.degree()));
}

void three_products(Circuit& circuit) {
  const Wire a = circuit.random();
  circuit.multiply(circuit.multiply(a, a), a + circuit.constant({{7}}));
  std::vector<Wire> factors;
  Field product = Field::one();
  while (factors.size() < circuit.degree()) {
    product = plain::multiply_add(product, factors.emplace_back(circuit.random()).value);
  }
  circuit.assert_product(factors, circuit.commit(product));
}

void three_of_both(Circuit& circuit) {
  const Wire a = circuit.random();
  const Wire power = circuit.square_repeatedly(a, std::countr_zero(circuit.degree()));
  const Wire product = circuit.multiply(a, power);
  circuit.assert_equal(product, circuit.constant(circuit.publish(product.value)));
}

Statement bounded(const Field& number, unsigned bits) {
  return [=](Circuit& circuit) { circuit.assert_below(circuit.commit(number), bits); };
}

TEST_CASE("A statement's cost is what it draws and what it publishes", "[zk]") {
  const auto counts = [](const Statement& statement) {
    Trial trial(16, {statement});
    REQUIRE(trial.passes());
    return std::array{trial.correlations - 15, trial.sent.at(0).size()};
  };
  using Counts = std::array<size_t, 2>;
  CHECK(counts([](Circuit& /*circuit*/) {}) == Counts{0, 0});
  CHECK(counts(three_powers) == Counts{4, 3});
  CHECK(counts(three_products) == Counts{20, 3});
  CHECK(counts(three_of_both) == Counts{3, 3});
  CHECK(counts(bounded({}, 382)) == Counts{97, 97});
}

TEST_CASE("True statements are proved", "[zk]") {
  for (const size_t degree : kDegrees) {
    CAPTURE(degree);
    CHECK(Trial(degree, {}).passes());
    const Field largest = plain::minus(plain::two_to(382), Field::one());
    Trial trial(degree, {three_powers, [](Circuit& /*circuit*/) {}, three_products, three_of_both,
                         bounded(largest, 382), three_powers});
    CHECK(trial.passes());
    CHECK(trial.challenges[0] == trial.challenges[1]);
    CHECK(trial.sent.back().size() == degree);
    CHECK(trial.outcomes[1].traffic.bytes_sent == 0);
  }
}

TEST_CASE("A product of any number of factors is proved, unless it is false", "[zk]") {
  for (size_t count = 1; count <= 16; ++count) {
    CAPTURE(count);
    Trial trial(16, {[count](Circuit& circuit) {
                  std::vector<Wire> factors;
                  uint64_t factorial = 1;
                  for (uint64_t i = 1; i <= count; factorial *= i++) {
                    factors.push_back(circuit.commit({{i}}));
                  }
                  circuit.assert_product(factors, circuit.constant({{factorial}}));
                }});
    CHECK(trial.passes());
    trial.lies[0] = {{count - 1, Field::one()}};
    CHECK(trial.is_caught());
  }
}

TEST_CASE("One false power or product is caught, wherever it is", "[zk]") {
  for (const size_t degree : kDegrees) {
    Trial trial(degree, {three_powers, three_products, three_of_both});
    for (size_t place = 0; place < 9; ++place) {
      CAPTURE(degree, place);
      trial.lies = {{place / 3, {{place % 3, Field::one()}}}};
      CHECK(trial.is_caught());
    }
  }
}

TEST_CASE("Errors that add up to zero are caught", "[zk]") {
  const Statement pairs = [](Circuit& circuit) {
    const Wire a = circuit.random();
    for (int i = 0; i < 2; ++i) circuit.multiply(a, a);
    for (int i = 0; i < 2; ++i) circuit.square_repeatedly(a, 1);
  };
  Trial trial(2, {pairs, pairs});
  REQUIRE(trial.passes());
  for (size_t first = 0; first < 8; ++first) {
    for (size_t second = first + 1; second < 8; ++second) {
      CAPTURE(first, second);
      trial.lies = {{first / 4, {{first % 4, Field::one()}}}};
      trial.lies[second / 4][second % 4] = plain::modulus<Field>(1);
      CHECK(trial.is_caught());
    }
  }
}

TEST_CASE("A number out of range is caught, and so is a false digit", "[zk]") {
  for (const size_t degree : kDegrees) {
    CAPTURE(degree);
    const unsigned width = std::min(std::countr_zero(degree), 4);
    const Field base = plain::two_to(width);
    Trial outside(degree, {bounded(plain::two_to(382), 382)});
    CHECK(outside.is_caught());
    // The first digit takes what is too much, so that the digits add up.
    outside.lies[0] = {{1, base}};
    CHECK(outside.is_caught());

    // The digits 1 and 0 become 0 and the base.
    Trial inside(degree, {bounded(base, 2 * width)});
    CHECK(inside.passes());
    inside.lies[0] = {{1, plain::modulus<Field>(1)}, {2, base}};
    CHECK(inside.is_caught());
  }
}

TEST_CASE("Powers are proved where a MAC or a value is zero", "[zk]") {
  // The prover divides by the MACs of a segment's bases, all at once.
  const Statement powers = [](Circuit& circuit) {
    const unsigned step = std::countr_zero(circuit.degree());
    for (const Wire& base : {circuit.random(), circuit.constant({{3}}), circuit.random(), Wire{},
                             circuit.commit({})}) {
      circuit.square_repeatedly(base, step);
    }
  };
  for (const size_t degree : kDegrees) {
    CAPTURE(degree);
    Trial trial(degree, {powers});
    CHECK(trial.passes());
    for (size_t place = 0; place < 6; ++place) {
      // The first value is that of the commitment to zero, and any is as good.
      trial.lies[0] = {{place, Field::one()}};
      CHECK((place == 0 ? trial.passes() : trial.is_caught()));
    }

    Trial all_zero(degree, {powers, three_products});
    for (size_t i = 0; i < all_zero.keys.size(); ++i) {
      all_zero.keys[i] = Field{} - plain::multiply_add(all_zero.values[i], all_zero.delta);
    }
    CHECK(all_zero.passes());
    all_zero.lies[0] = {{1, Field::one()}};
    CHECK(all_zero.is_caught());
  }
}

TEST_CASE("A commitment is padded, and each mask moves two coefficients", "[zk]") {
  constexpr size_t kDegree = 4;
  const Field secret{{9}};
  Trial trial(kDegree, {bounded(secret, 4)});
  REQUIRE(trial.passes());
  const auto before = trial.sent;
  CHECK(before[0] == std::vector{plain::minus(secret, trial.values[0]),
                                 plain::minus(Field{{2}}, trial.values[1]),
                                 plain::minus(Field{{1}}, trial.values[2])});

  // The keys stay, so the verifier cannot tell these masks apart.
  std::vector<Field> expected = before[1];
  for (size_t i = 0; i < kDegree - 1; ++i) {
    trial.values[3 + i] += Field::one();
    expected[i] = plain::plus(expected[i], trial.delta);
    expected[i + 1] = plain::plus(expected[i + 1], Field::one());
    CHECK(trial.passes());
    CHECK(trial.sent == std::vector{before[0], expected});
  }
}

TEST_CASE("A challenge follows from the session, and from all that came before it", "[zk]") {
  const Statement shows = [](Circuit& circuit) { circuit.publish({}), circuit.publish({}); };
  Trial trial(2, {shows, shows, shows});
  REQUIRE(trial.passes());
  const std::vector<Block> before = trial.challenges[1];
  CHECK((before[0] != before[1] && before[1] != before[2]));
  for (size_t place = 0; place < 6; ++place) {
    trial.lies = {{place / 2, {{place % 2, Field::one()}}}};
    REQUIRE(trial.passes());
    for (size_t i = 0; i < 3; ++i) CHECK((trial.challenges[1][i] == before[i]) == (i < place / 2));
  }
  trial.lies = {};
  trial.seed = 1;
  REQUIRE(trial.passes());
  CHECK(trial.challenges[1][0] != before[0]);
}

TEST_CASE("A spoiled proof is refused", "[zk]") {
  Trial trial(4, {three_of_both});
  for (const auto& [kind, count] :
       {std::pair{Message::proof_segment, size_t{3}}, {Message::proof_polynomial, 4}}) {
    for (size_t i = 0; i < count; ++i) {
      CAPTURE(name_of(kind), i);
      const size_t at = i * sizeof(Field);
      trial.edit = on_each(kind, [at](MutableBytes body) { body[at] ^= 1; });
      CHECK(trial.is_caught());
      trial.edit =
          on_each(kind, [at](MutableBytes body) { store(&body[at], plain::modulus<Field>()); });
      CHECK(trial.is_caught("outside the field"));
    }
  }
}

TEST_CASE("A proof holds its caller to its contract", "[zk]") {
  const auto broken = [](Trial trial) { return trial.run(), trial.outcomes[0].message; };
  for (const size_t degree : {0, 1, 3}) CHECK_THAT(broken({degree, {}}), says("power of two"));
  Trial generous(4, {});
  generous.surplus = 1;
  generous.run();
  CHECK_THAT(generous.outcomes[0].message, says("that it asks for"));

  // Only the circuit that counts has no constants.
  const auto unlike = [](const Statement& counted, const Statement& proved) {
    return Trial(2,
                 {[=](Circuit& c) { (c.constant({{1}}).value == Field{} ? counted : proved)(c); }});
  };
  const Statement nothing = [](Circuit& /*circuit*/) {};
  const Statement shows = [](Circuit& c) { c.publish({}); };
  CHECK_THAT(broken(unlike(nothing, [](Circuit& c) { c.random(); })), says("used twice"));
  CHECK_THAT(broken(unlike(nothing, shows)), says("fixed cost"));
  CHECK_THAT(broken(unlike(shows, nothing)), says("fixed cost"));
  for (const size_t count : {0, 3}) {
    const Statement product = [=](Circuit& c) { c.assert_product(std::vector<Wire>(count), {}); };
    CHECK_THAT(broken({2, {product}}), says("the degree"));
  }
}

}  // namespace
}  // namespace halftree::zk
