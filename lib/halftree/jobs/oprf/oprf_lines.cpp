#include "halftree/jobs/oprf/oprf_lines.hpp"

#include "halftree/core/base/number.hpp"
#include "halftree/core/base/pipeline.hpp"
#include "halftree/jobs/inert.hpp"
#include "halftree/jobs/run/empty_input.hpp"
#include "halftree/jobs/run/log.hpp"
#include "halftree/jobs/run/progress.hpp"
#include "halftree/jobs/sets/set_options.hpp"

namespace halftree::jobs {
namespace {

using oprf::Field;
using Row = OprfInputs::Row;

Field parse_raw(std::string_view text) {
  Field element{};
  const Parsed parsed = parse_word_vartime(items::stripped(text, " \t"), element);
  if (parsed == Parsed::ok && element.is_canonical()) return element;
  throw BadInput(parsed == Parsed::malformed
                     ? "`function` raw takes one number on each line, in decimal or 0x hex"
                     : "the number is not below the field's prime");
}

SetRequest request_of(const Call& call) {
  SetRequest request = set_request(call);
  if (request.table.columns.size() > 1)
    throw BadInput("an input is one column; give `column` once");
  if (call.has("column") && format_from(call, "format") != Format::text)
    throw BadInput("`column` writes the table back, as text; leave out `format`");
  for (const char* flag : {"region", "date-order", "decimal"}) call.needs(flag, "kind");
  request.table.is_rewritten = true;
  request.text.is_exact = !call.has("column") && !call.has("kind") && !call.has("charset") &&
                          call.text("function") != "raw";
  return request;
}

}  // namespace

// A row with no item is evaluated too, so that a server cannot count those.
class OprfLines::Job final : public Worker {
 public:
  Job(OprfLines& lines, const oprf::PublicKey& key, size_t batch, const Evaluator& evaluator,
      Progress& progress)
      : lines_(lines), key_(key), batch_(batch), evaluator_(evaluator), progress_(progress) {}

  bool claim() override {
    OprfInputs& inputs = lines_.inputs_;
    const uint64_t waiting = inputs.waiting(batch_, {});
    if (waiting == 0) return false;
    inputs.take(evaluator_.size(inputs.batch_size(waiting)), text_, rows_);
    total_ = inputs.estimated_total();
    elements_.clear();
    for (const Row& row : rows_) {
      elements_.push_back(lines_.function_ == Function::raw && row.role == Row::Role::item
                              ? parse_raw(row.item)
                              : hasher_.input_of(bytes_of(row.item)));
    }
    finish_ = evaluator_.start(elements_);
    return true;
  }

  void work() override {
    std::exchange(finish_, {})(elements_);
    Bytes outputs = bytes_of(std::span(elements_));
    if (lines_.function_ != Function::raw) {
      digests_.resize(rows_.size());
      for (size_t i = 0; i < rows_.size(); ++i) {
        const Bytes item = bytes_of(rows_[i].item);
        digests_[i] = lines_.function_ == Function::o_gold
                          ? hasher_.o_gold(item, elements_[i])
                          : hasher_.uc_gold(item, elements_[i], key_);
      }
      outputs = bytes_of(std::span(digests_));
    }
    encoded_ = lines_.writer_.encode(outputs, rows_.size(), scratch_);
    if (lines_.writer_.format() == Format::text) place_in_rows();
  }

  void commit() override {
    lines_.writer_.write(encoded_, rows_.size());
    progress_.advance(rows_.size(), total_);
  }

 private:
  void place_in_rows() {
    const items::Table& table = lines_.set_.table();
    items::CsvRow cells(table.dialect());
    std::string_view outputs = text_of(encoded_);
    printed_.clear();
    for (const Row& row : rows_) {
      const std::string_view output = outputs.substr(0, outputs.find('\n'));
      outputs.remove_prefix(output.size() + 1);
      std::pair<std::string_view, std::string_view> around(row.text, {});
      if (!table.is_list() && row.role != Row::Role::header) {
        cells.start({row.text, {}, 1});
        around = cells.around(table.index(0));
      }
      lines_.append_shown(around.first, printed_);
      if (row.role == Row::Role::item) printed_.append(bytes_of(output));
      lines_.append_shown(around.second, printed_);
      printed_.push_back('\n');
    }
    encoded_ = printed_;
  }

  OprfLines& lines_;
  const oprf::PublicKey& key_;
  size_t batch_;
  const Evaluator& evaluator_;
  Progress& progress_;
  oprf::Hasher hasher_;
  SecretBytes text_, scratch_, printed_;
  std::vector<Row> rows_;  // They lie in text_.
  SecretVector<Field> elements_;
  SecretVector<crypto::Digest> digests_;
  Finish finish_;
  Bytes encoded_;
  double total_ = 0;
};

Options OprfLines::options() {
  return Options{
             {"input", "FILE", "The inputs: lines, or a table", Option::kInput, "-"},
             {"function", "NAME", "o-gold, uc-gold, or raw for (k + x)^g of numbers", 0, "o-gold"},
             value_format_option(),
             out_option(),
             allow_empty_option(),
         } +
         set_options();
}

OprfLines::OprfLines(Call& call)
    : call_(call),
      function_(call.choice<Function>(
          "function",
          {{"o-gold", Function::o_gold}, {"uc-gold", Function::uc_gold}, {"raw", Function::raw}})),
      set_(call.source("input"), request_of(call)),
      inputs_(set_,
              [this](const Row& row) {
                located([&] { return set_.file().place(row.line); }, [&] { check(row); });
              }),
      writer_(call, Secrecy::derived, format_from(call, "format"),
              arith::Group(arith::Group::Family::bit_string,
                           function_ == Function::raw ? Field::kBits : 8 * sizeof(crypto::Digest)),
              function_ == Function::raw ? Radix::decimal : Radix::octets),
      is_terminal_(writer_.output().is_terminal()) {
  set_.keep_exact();
}

void OprfLines::check(const Row& row) const {
  if (row.role != Row::Role::item && writer_.format() != Format::text) {
    throw BadInput("it has no input, and only text can leave an output empty; remove the line, or ",
                   "give `keep-missing`");
  }
  if (row.role == Row::Role::item && function_ == Function::raw) parse_raw(row.item);
  if (row.line == 1 && set_.table().is_list() && row.text.find('\r') != std::string_view::npos) {
    log::warn(set_.file().name(), " has a carriage return inside line 1; only a line feed ends a ",
              "line, unless `kind` is given");
  }
}

void OprfLines::append_shown(std::string_view text, SecretBytes& shown) const {
  is_terminal_ ? shown.append(bytes_of(inert(text, "\t"))) : shown.append(bytes_of(text));
}

void OprfLines::run(const oprf::PublicKey& key, size_t batch, const Evaluator& evaluator) {
  if (const std::string_view header = set_.table().header(); !header.empty()) {
    SecretBytes shown;
    append_shown(header, shown);
    shown.push_back('\n');
    writer_.write(shown, 0);
  }
  Progress progress("inputs", &writer_.output());
  run_pipeline(call_.threads(),
               [&] { return std::make_unique<Job>(*this, key, batch, evaluator, progress); });
  progress.erase();
  if (set_.items() == 0 || set_.filled_rows() == 0)
    refuse_emptying(call_, set_.file().name() + " is blank", writer_.output());
  writer_.finish();
  set_.explain();
  const bool is_plain = set_.items() == set_.rows() && !call_.has("column") && !call_.has("kind");
  log::write(is_plain ? log::Level::detail : log::Level::note, set_.summary(std::nullopt));
}

}  // namespace halftree::jobs
