#include "halftree/schemes/zk/bristol.hpp"

#include <numeric>

#include "halftree/core/base/number.hpp"

namespace halftree::zk {
namespace {

constexpr uint32_t kUnset = UINT32_MAX;

class Reader {
 public:
  Reader(const LineSource& lines, const std::string& name) : lines_(lines), name_(name) {}

  Netlist read() && {
    if (!next_line() || words_.size() != 2)
      refuse("the first line must give the numbers of gates and of wires");
    const uint64_t counts_line = line_;
    const uint32_t gates = number(0, kMaxWires, "the number of gates");
    wires_ = number(1, kMaxWires, "the number of wires");
    netlist_.input_widths = read_widths("input");
    netlist_.input_bits = bits_of(netlist_.input_widths);
    netlist_.output_widths = read_widths("output");
    const uint64_t outputs_line = line_;

    uint32_t read = 0;
    for (; next_line(); ++read) {
      if (read == gates)
        refuse("there are more gates than the ", gates, " that line ", counts_line, " gives");
      read_gate();
    }
    line_ = counts_line;
    if (read < gates)
      refuse("it gives ", gates, " gates, but there are ", read, "; is the file cut short?");
    line_ = outputs_line;
    for (uint32_t wire = wires_ - bits_of(netlist_.output_widths); wire < wires_; ++wire) {
      if (source_of(wire) == kUnset) {
        refuse("the outputs are the last of the ", wires_, " wires that line ", counts_line,
               " gives, but no gate sets wire ", wire);
      }
      netlist_.outputs.push_back(source_of(wire));
    }
    return std::move(netlist_);
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    throw BadInput(name_, ", line ", std::max<uint64_t>(line_, 1), ": ", parts...);
  }

  // Passes over blank lines.
  bool next_line() {
    for (words_.clear(); words_.empty();) {
      const std::optional<std::string_view> line = lines_();
      if (!line) return false;
      ++line_;
      for (size_t at = 0; (at = line->find_first_not_of(" \t", at)) != std::string_view::npos;) {
        words_.push_back(line->substr(at, line->find_first_of(" \t", at) - at));
        at += words_.back().size();
      }
    }
    return true;
  }

  uint32_t number(size_t word, uint32_t most, std::string_view what) const {
    uint32_t value = 0;
    const Parsed parsed = parse_word_vartime(words_[word], value);
    if (parsed == Parsed::malformed) refuse(what, " is not a number; is this Bristol Fashion?");
    if (parsed != Parsed::ok || value > most)
      refuse(what, " is out of range: it can be at most ", most);
    return value;
  }

  static uint32_t bits_of(const std::vector<uint32_t>& widths) {
    return std::reduce(widths.begin(), widths.end());
  }

  std::vector<uint32_t> read_widths(std::string_view side) {
    if (!next_line() ||
        number(0, kMaxWires, concat("the number of ", side, "s")) != words_.size() - 1) {
      refuse("here must come the number of ", side,
             "s, and then the width of each; the older Bristol format is not read");
    }
    std::vector<uint32_t> widths;
    uint32_t left = wires_;
    for (size_t word = 1; word < words_.size(); ++word) {
      widths.push_back(number(word, kMaxWires, "a width"));
      if (widths.back() == 0) refuse("an ", side, " has no bits");
      if (widths.back() > left)
        refuse("the ", side, "s have more bits than the ", wires_, " wires");
      left -= widths.back();
    }
    return widths;
  }

  uint32_t wire_at(size_t word) const {
    const uint32_t wire = number(word, UINT32_MAX, "a wire");
    if (wire >= wires_) refuse("wire ", wire, " is out of range: there are ", wires_);
    return wire;
  }

  uint32_t source_of(uint32_t wire) const {
    if (wire < netlist_.input_bits) return Netlist::kFirstInput + wire;
    return wire - netlist_.input_bits < sources_.size() ? sources_[wire - netlist_.input_bits]
                                                        : kUnset;
  }

  uint32_t get(size_t word) const {
    const uint32_t wire = wire_at(word);
    if (source_of(wire) == kUnset) refuse("wire ", wire, " is used before it is set");
    return source_of(wire);
  }

  void set(size_t word, uint32_t source) {
    const uint32_t wire = wire_at(word);
    if (source_of(wire) != kUnset) refuse("wire ", wire, " is set a second time");
    const size_t place = wire - netlist_.input_bits;
    if (place >= sources_.size()) sources_.resize(place + 1, kUnset);
    sources_[place] = source;
  }

  uint32_t add(uint32_t left, uint32_t right, bool is_and) {
    netlist_.gates.push_back({left, right, is_and});
    return netlist_.first_gate() + static_cast<uint32_t>(netlist_.gates.size() - 1);
  }

  void read_gate() {
    const std::string_view kind = words_.back();
    const bool is_binary = kind == "XOR" || kind == "AND" || kind == "MAND";
    if (!is_binary && kind != "INV" && kind != "NOT" && kind != "EQ" && kind != "EQW") {
      refuse("the gate '", kind.substr(0, 20),
             "' is unknown; the last word must be XOR, AND, INV, EQ, EQW or MAND");
    }
    const size_t outs = kind == "MAND" ? std::max<size_t>(words_.size() / 3, 2) - 1 : 1;
    const size_t ins = is_binary ? 2 * outs : 1;
    if (words_.size() != ins + outs + 3 ||
        number(0, kMaxWires, "a gate's number of inputs") != ins ||
        number(1, kMaxWires, "a gate's number of outputs") != outs) {
      refuse("this ", kind, " gate has a false count: it must start '", ins, " ", outs,
             "', and then give ", ins + outs, " wires");
    }
    if (kind == "EQ") return set(3, number(2, 1, "the constant of an EQ gate"));
    if (kind == "EQW") return set(3, get(2));
    if (!is_binary) return set(3, add(get(2), Netlist::kOne, false));
    for (size_t i = 0; i < outs; ++i)
      set(2 + ins + i, add(get(2 + i), get(2 + outs + i), kind != "XOR"));
  }

  const LineSource& lines_;
  const std::string& name_;
  uint64_t line_ = 0;
  std::vector<std::string_view> words_;
  uint32_t wires_ = 0;
  std::vector<uint32_t> sources_;  // For each of the file's wires after the inputs, the netlist's.
  Netlist netlist_;
};

}  // namespace

Netlist read_bristol(const LineSource& lines, const std::string& name) {
  return Reader(lines, name).read();
}

}  // namespace halftree::zk
