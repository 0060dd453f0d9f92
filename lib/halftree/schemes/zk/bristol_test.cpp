#include "halftree/schemes/zk/bristol.hpp"

#include <numeric>

#include "testing/catch.hpp"
#include "testing/netlists.hpp"

namespace halftree::zk {
namespace {

using namespace testing;

// The outputs, as digits, for each input from 0 up.
std::string truth_table(const std::string& text) {
  const Netlist netlist = netlist_from(text);
  std::string table;
  for (uint32_t input = 0; input >> netlist.input_bits == 0; ++input) {
    if (input > 0) table += ' ';
    const Buffer inputs = slice(bits_in(bytes_in(input)), 0, netlist.input_bits);
    for (const uint8_t bit : plain::evaluate(netlist, inputs)) table += bit == 1 ? '1' : '0';
  }
  return table;
}

TEST_CASE("Each kind of Bristol gate has its truth table", "[zk]") {
  const std::string head = "1 3\n2 1 1\n1 1\n\n";
  CHECK(truth_table(head + "2 1 0 1 2 XOR") == "0 1 1 0");
  CHECK(truth_table(head + "2 1 0 1 2 AND") == "0 0 0 1");
  CHECK(truth_table(head + "2 1 0 1 2 MAND") == "0 0 0 1");
  CHECK(truth_table(head + "1 1 0 2 INV") == "1 0 1 0");
  CHECK(truth_table(head + "1 1 1 2 NOT") == "1 1 0 0");
  CHECK(truth_table(head + "1 1 1 2 EQW") == "0 0 1 1");
  CHECK(truth_table(head + "1 1 0 2 EQ") == "0 0 0 0");
  CHECK(truth_table(head + "1 1 1 2 EQ") == "1 1 1 1");
  // All left inputs come first, so these are 0 AND 2, and 1 AND 2.
  CHECK(truth_table("1 5\n1 3\n1 2\n4 2 0 1 2 2 3 4 MAND") == "00 00 00 00 00 10 01 11");
}

TEST_CASE("A Bristol file may have odd spacing, unused wires, or no gates", "[zk]") {
  CHECK(truth_table("\n \n 1\t3 \n\n2  1 1\t\n1 1\n\t2 1 0 1 2   AND \n\n\n") == "0 0 0 1");
  CHECK(truth_table("1 100\n1 2\n1 1\n2 1 0 1 99 XOR") == "0 1 1 0");
  CHECK(truth_table("0 2\n1 2\n1 1") == "0 0 1 1");
  CHECK(truth_table("1 1\n0\n1 1\n1 1 1 0 EQ") == "1");

  const Netlist netlist = netlist_from("0 9\n3 2 3 4\n2 5 1");
  CHECK(netlist.input_widths == std::vector<uint32_t>{2, 3, 4});
  CHECK(netlist.output_widths == std::vector<uint32_t>{5, 1});
  CHECK(netlist.input_bits == 9);
}

// Gates of every kind that set wires in no order, worked out as they are written.
struct RandomBristol {
  static constexpr uint32_t kInputs = 6;
  static constexpr uint32_t kWires = 60;
  static constexpr uint32_t kOutputs = 40;

  explicit RandomBristol(SeededRandom& random) : values(random_bits(random, kWires)) {
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = kInputs; i < kWires; ++i) {
      std::swap(order[i], order[i + random.below(kWires - i)]);
    }
    size_t gates = 0;
    for (size_t next = kInputs; next < kWires; ++gates) next += add_gate(random, next);
    text = concat(gates, " ", kWires, "\n1 ", kInputs, "\n1 ", kOutputs, "\n", text);
  }

  // Returns how many wires it sets, from number `next` of the order on.
  size_t add_gate(SeededRandom& random, size_t next) {
    const std::string kind = std::array{"XOR", "AND", "MAND", "INV", "EQW", "EQ"}[random.below(6)];
    const size_t outs = kind == "MAND" ? std::min(1 + random.below(4), kWires - next) : 1;
    std::vector<size_t> ins(kind == "XOR" || kind.ends_with("AND") ? 2 * outs : 1);
    text += concat(ins.size(), " ", outs, " ");
    for (size_t& in : ins) {
      in = kind == "EQ" ? random.below(2) : order[random.below(next)];
      text += concat(in, " ");
    }
    for (size_t i = 0; i < outs; ++i) {
      uint8_t value = kind == "EQ" ? ins[0] : values[ins[i]];
      if (kind == "INV") value ^= 1;
      if (kind == "XOR") value ^= values[ins[1]];
      if (kind.ends_with("AND")) value &= values[ins[outs + i]];
      values[order[next + i]] = value;
      text += concat(order[next + i], " ");
    }
    text += kind + "\n";
    return outs;
  }

  Buffer values;
  std::array<size_t, kWires> order{};
  std::string text;
};

TEST_CASE("A random Bristol file computes what its lines say", "[zk]") {
  SeededRandom random;
  for (size_t trial = 0; trial < 200; ++trial) {
    const RandomBristol circuit(random);
    CAPTURE(circuit.text);
    Buffer results(RandomBristol::kOutputs);
    Program(netlist_from(circuit.text))
        .evaluate(Bytes(circuit.values).first(RandomBristol::kInputs), results);
    REQUIRE(results == copy_of(Bytes(circuit.values).last(results.size())));
  }
}

void check_refused_at(const std::string& text, size_t line, const std::string& words) {
  CAPTURE(text);
  CHECK_THAT(refusal([&] { netlist_from(text); }),
             says(concat("circuit, line ", line, ": ")) && says(words));
}

TEST_CASE("A malformed Bristol header is refused by line number", "[zk]") {
  const std::string gate = "\n2 1 0 1 2 AND\n";
  check_refused_at("", 1, "numbers of gates and of wires");
  check_refused_at("\n\n1\n", 3, "numbers of gates and of wires");
  check_refused_at("1 3 3\n", 1, "numbers of gates and of wires");
  check_refused_at("one 3\n", 1, "the number of gates is not a number");
  check_refused_at("1 3.0\n", 1, "the number of wires is not a number");
  check_refused_at("-1 3\n", 1, "the number of gates is");
  check_refused_at(concat(kMaxWires + 1, " 3\n"), 1, "the number of gates is out of range");
  check_refused_at(concat("1 ", kMaxWires + 1), 1, "the number of wires is out of range");
  check_refused_at("1 18446744073709551619\n", 1, "the number of wires is out of range");

  check_refused_at("1 3\n", 1, "the number of inputs");
  check_refused_at("1 3\n1 1 1" + gate, 2, "the older Bristol format");
  check_refused_at("1 3\n3 1 1\n1 1" + gate, 2, "the number of inputs");
  check_refused_at("1 3\n2 1 x\n1 1" + gate, 2, "a width is not a number");
  check_refused_at("1 3\n2 2 0\n1 1" + gate, 2, "an input has no bits");
  check_refused_at("1 3\n2 2 2\n1 1" + gate, 2, "inputs have more bits than the 3 wires");
  check_refused_at("1 3\n2 4294967295 3\n1 1" + gate, 2, "a width is out of range");

  check_refused_at("1 3\n1 2\n", 2, "the number of outputs");
  check_refused_at("1 3\n1 2\n" + gate, 4, "the number of outputs");
  check_refused_at("1 3\n1 2\n1 0" + gate, 3, "an output has no bits");
  check_refused_at("1 3\n1 2\n1 4" + gate, 3, "outputs have more bits than the 3 wires");
}

TEST_CASE("A false count of gates or wires is refused by line number", "[zk]") {
  const std::string rest = "\n1 2\n1 1\n\n2 1 0 1 2 AND\n\n1 1 2 3 INV\n";
  CHECK(truth_table("2 4" + rest) == "1 1 1 0");
  check_refused_at("1 4" + rest, 7, "more gates than the 1 that line 1 gives");
  check_refused_at("\n3 4" + rest, 2, "it gives 3 gates, but there are 2");
  check_refused_at("2 3" + rest, 7, "wire 3 is out of range");
  check_refused_at("2 5" + rest, 3, "no gate sets wire 4");
  check_refused_at(concat(kMaxWires, " ", kMaxWires, rest), 1, "cut short");
  check_refused_at(concat("2 ", kMaxWires, rest), 3, "no gate sets wire");
}

TEST_CASE("A malformed gate is refused by line number", "[zk]") {
  const auto [gate, words] = GENERATE(table<std::string, std::string>({
      {"2 1 0 1 3 OR", "the gate 'OR' is unknown"},
      {"2 1 0 1 3 and", "the gate 'and' is unknown"},
      {"2 1 0 1 3", "the gate '3' is unknown"},
      {"2 1 0 1 3 " + std::string(99, 'Z'), "'" + std::string(20, 'Z') + "' is unknown"},
      {"AND", "false count"},
      {"MAND", "false count"},
      {"2 1 0 3 AND", "it must start '2 1', and then give 3 wires"},
      {"2 1 0 1 3 4 XOR", "false count"},
      {"1 1 0 1 3 XOR", "false count"},
      {"2 2 0 1 3 AND", "false count"},
      {"2 1 0 1 3 INV", "it must start '1 1', and then give 2 wires"},
      {"0 0 MAND", "false count"},
      {"4 2 0 1 0 1 3 MAND", "false count"},
      {"3 3 0 1 0 1 3 4 MAND", "it must start '4 2', and then give 6 wires"},
      {"x 1 0 1 3 AND", "number of inputs is not a number"},
      {"2 x 0 1 3 AND", "number of outputs is not a number"},
      {"2 1 0 x 3 AND", "a wire is not a number"},
      {"2 1 6 1 3 AND", "wire 6 is out of range: there are 6"},
      {"2 1 0 6 3 XOR", "wire 6 is out of range"},
      {"2 1 0 1 6 AND", "wire 6 is out of range"},
      {"2 1 0 4294967295 3 AND", "wire 4294967295 is out of range"},
      {"2 1 0 4294967296 3 AND", "a wire is out of range"},
      {"2 1 2 1 3 AND", "wire 2 is used before it is set"},
      {"2 1 0 3 3 XOR", "wire 3 is used before it is set"},
      {"1 1 2 3 INV", "wire 2 is used before it is set"},
      {"1 1 2 3 EQW", "wire 2 is used before it is set"},
      {"4 2 0 1 0 2 3 4 MAND", "wire 2 is used before it is set"},
      {"2 1 0 1 1 AND", "wire 1 is set a second time"},
      {"1 1 0 5 EQ", "wire 5 is set a second time"},
      {"4 2 0 1 0 1 3 3 MAND", "wire 3 is set a second time"},
      {"1 1 2 3 EQ", "the constant of an EQ gate is out of range"},
  }));
  check_refused_at("2 6\n1 2\n1 1\n\n2 1 0 1 5 AND\n \n" + gate + "\n", 7, words);
}

}  // namespace
}  // namespace halftree::zk
