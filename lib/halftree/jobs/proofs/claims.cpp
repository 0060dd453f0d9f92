#include "halftree/jobs/proofs/claims.hpp"

#include <algorithm>

#include "halftree/core/base/bits.hpp"
#include "halftree/core/base/number.hpp"
#include "halftree/io/items/lines.hpp"
#include "halftree/jobs/values/fields.hpp"
#include "halftree/schemes/zk/boolean_proof.hpp"
#include "halftree/schemes/zk/bristol.hpp"

namespace halftree::jobs {
namespace {

// A file that is read by lines of fields, whose errors name the line.
class FieldFile {
 public:
  explicit FieldFile(const file::Source& source) : input_(source.open()) {}

  std::string name() const { return input_.name(); }
  std::string place() const { return lines_.place(); }

  // Gives the next line's fields to `read`. Says whether there was one.
  template <class Read>
  bool read_line(Read read) {
    const std::optional<std::string_view> line = lines_.next_filled(items::Wait::yes);
    if (!line) return false;
    located([&] { return place(); },
            [&] {
              fields_.clear();
              for (Fields fields(*line); const auto field = fields.next();)
                fields_.push_back(*field);
              read(std::span<const std::string_view>(fields_));
            });
    return true;
  }

 private:
  file::Input input_;
  items::LineReader lines_{input_};
  std::vector<std::string_view> fields_;
};

// Gives each bit a byte. The number may be secret, so an error does not show it.
void parse_bits(std::string_view field, MutableBytes bits, size_t position) {
  SecretBytes number(bits.size() / 8 + 1);
  const Parsed parsed = parse_number_vartime(field, number);
  if (parsed == Parsed::malformed) {
    throw BadInput("field ", position + 1, " is not a number, in decimal or 0x hex");
  }
  if (parsed != Parsed::ok || number.back() >> bits.size() % 8 != 0) {
    throw BadInput("field ", position + 1, " does not fit its ", bits.size(), " bits");
  }
  unpack_bits(number.data(), bits);
}

// Returns the bits of each secret input.
std::vector<MutableBytes> parse_statement(std::span<const std::string_view> fields,
                                          const zk::Program& program, zk::Claim& claim) {
  const size_t inputs = program.input_widths.size();
  if (fields.size() != inputs + program.output_widths.size()) {
    throw BadInput("it has ", fields.size(), " fields, but the circuit has ", inputs,
                   " inputs and ", program.output_widths.size(), " outputs");
  }
  std::vector<MutableBytes> secrets;
  size_t at = 0;
  for (size_t i = 0; i < inputs; at += program.input_widths[i++]) {
    const MutableBytes bits = MutableBytes(claim.inputs).subspan(at, program.input_widths[i]);
    const bool is_secret = fields[i] == "?";
    std::fill_n(&claim.is_secret[at], bits.size(), is_secret ? 1 : 0);
    parse_bits(is_secret ? "0" : fields[i], bits, i);
    if (is_secret) secrets.push_back(bits);
  }
  MutableBytes rest = claim.outputs;
  for (size_t i = inputs; i < fields.size(); ++i) {
    if (fields[i] == "?")
      throw BadInput("field ", i + 1, " is an output, and only an input can be '?'");
    const size_t width = program.output_widths[i - inputs];
    parse_bits(fields[i], rest.first(width), i);
    rest = rest.subspan(width);
  }
  return secrets;
}

void read_witness(std::optional<FieldFile>& witness, std::span<const MutableBytes> secrets,
                  const FieldFile& statement) {
  if (!witness)
    throw BadInput(statement.place(), ": it has secret inputs; give them with `witness`");
  const bool found = witness->read_line([&](std::span<const std::string_view> fields) {
    if (fields.size() != secrets.size()) {
      throw BadInput("it has ", fields.size(), " fields, but ", statement.place(), " has ",
                     secrets.size(), " '?'");
    }
    for (size_t i = 0; i < fields.size(); ++i) parse_bits(fields[i], secrets[i], i);
  });
  if (!found) throw BadInput(witness->name(), " has no line for ", statement.place());
}

}  // namespace

zk::Program read_circuit(const file::Source& source) {
  file::Input input = source.open();
  items::LineReader lines(input);
  return zk::Program(zk::read_bristol([&] { return lines.next(items::Wait::yes); }, input.name()));
}

zk::Statements read_statements(const zk::Program& program, const file::Source& source,
                               const std::optional<file::Source>& witnesses, bool is_prover) {
  FieldFile file(source);
  std::optional<FieldFile> witness;
  if (witnesses) witness.emplace(*witnesses);
  zk::Statements statements(program);
  zk::Claim claim(program);
  SecretBytes results(claim.outputs.size());
  std::vector<MutableBytes> secrets;
  while (file.read_line([&](auto fields) { secrets = parse_statement(fields, program, claim); })) {
    if (is_prover) {
      if (!secrets.empty()) read_witness(witness, secrets, file);
      program.evaluate(claim.inputs, results);
      if (!crypto::equal(results, claim.outputs)) {
        throw CheckFailed(
            secrets.empty() ? "" : witness->place() + ": the witness does not satisfy ",
            file.place(),
            ": the circuit gives other outputs; check the numbers, and that hex has its 0x");
      }
    }
    statements.add(claim);
    if (statements.commitments() > zk::kMaxCommitments) {
      throw BadInput(file.place(),
                     ": one proof has fewer than 2^40 ANDs and secret bits; split the statements");
    }
  }
  if (statements.count() == 0)
    throw BadInput(file.name(), " has no statement, so there is nothing to prove");
  if (witness)
    witness->read_line(
        [](auto /*fields*/) { throw BadInput("there is no statement left for it"); });
  return statements;
}

}  // namespace halftree::jobs
