#include <algorithm>
#include <bit>

#include "commands/commands.hpp"
#include "commands/dpf_eval_dot.hpp"
#include "halftree/base/pipeline.hpp"
#include "halftree/fss/evaluator.hpp"
#include "support/key_jobs.hpp"
#include "support/keywords.hpp"
#include "support/progress.hpp"
#include "support/set_reader.hpp"
#include "support/value_writer.hpp"

namespace halftree::cli {
namespace {

// Up to here, a range costs less as single points, which many keys can follow side by side.
constexpr size_t kShortRange = 8;

struct Evaluation {
  const fss::Shape& shape;
  const Points& points;
  bool over_points;  // --sum
  bool over_keys;    // --aggregate
  KeyJobs& jobs;
  ValueWriter& writer;
  Progress& progress;
  SecretBytes totals;  // What carries from job to job: the aggregate, or one key's sum so far.
};

class EvaluationWorker final : public Worker {
 public:
  explicit EvaluationWorker(Evaluation& shared)
      : shared_(shared), group_(shared.shape.group()), job_(shared.shape) {}

  bool claim() override { return shared_.jobs.claim(job_); }

  void work() override {
    const size_t keys = job_.keys.size();
    size_t each = job_.count;
    values_ = shares_.room(group_.vector_bytes(keys * each));
    evaluate();
    if (shared_.over_points) {
      values_ = sum_each_key();
      each = 1;
    }
    if (shared_.over_keys) {
      group_.fold(values_, 0, keys, each);
    } else if (!carries_sum()) {
      encoded_ = shared_.writer.encode(values_, keys * each, scratch_);
    }
  }

  void commit() override {
    const size_t each = shared_.over_points ? 1 : job_.count;
    if (shared_.over_keys || carries_sum()) {
      group_.add(shared_.totals, shared_.over_points ? 0 : job_.offset, values_, 0, each);
    } else {
      shared_.writer.write(encoded_, job_.keys.size() * each);
    }
    if (!shared_.over_keys && carries_sum() && job_.is_last) {
      shared_.progress.erase();
      shared_.writer.encode_and_write(shared_.totals, 1);
      std::ranges::fill(shared_.totals, 0);
    }
    shared_.progress.advance(job_.keys.size() * job_.count, job_.expected_total);
  }

 private:
  // Whether a key's sum takes several jobs, each of which then has that key alone.
  bool carries_sum() const { return shared_.over_points && job_.count < shared_.points.size(); }

  void evaluate() {
    fss::Evaluator& evaluator = for_shape(evaluator_, job_.keys.parameters.shape);
    if (!job_.pairwise.empty()) {
      evaluator.pairwise(job_.keys, job_.pairwise, values_);
    } else if (shared_.points.is_range() && job_.count > kShortRange) {
      evaluator.range(job_.keys, shared_.points.first() + job_.offset, job_.count, values_);
    } else {
      shared_.points.read(job_.offset, points_.room(job_.count));
      evaluator.points(job_.keys, points_.room(job_.count), values_);
    }
  }

  MutableBytes sum_each_key() {
    const MutableBytes sums = sums_.room(group_.vector_bytes(job_.keys.size()));
    std::ranges::fill(sums, 0);
    for (size_t i = 0, keys = job_.count == 0 ? 0 : job_.keys.size(); i < keys; ++i) {
      group_.fold(values_, i * job_.count, job_.count, 1);
      group_.add(sums, i, values_, i * job_.count, 1);
    }
    return sums;
  }

  Evaluation& shared_;
  arith::Group group_;
  KeyJob job_;
  std::optional<fss::Evaluator> evaluator_;
  SecretVector<Index> points_;
  SecretBytes shares_, sums_, scratch_;
  MutableBytes values_;
  Bytes encoded_;
};

void evaluate(Call& call, KeySource& source) {
  const fss::Shape& shape = source.shape();
  std::optional<PointReader> pairwise;
  if (call.has("--pairwise")) pairwise.emplace(call.text("--pairwise"), shape.bits());
  const Points points = pairwise ? Points(0, 1)
                        : call.has("--keywords")
                            ? read_keyword_points(call, shape.bits(), source.expect_keywords())
                            : Points::from(call, shape.bits());

  const bool over_points = call.has("--sum");
  const bool over_keys = call.has("--aggregate");
  const uint64_t totals = over_keys && !over_points ? points.size() : 1;
  const uint64_t total_bytes = shape.group().vector_bytes(totals);
  if (total_bytes > call.size("--memory", 1, uint64_t{1} << 48) && over_keys) {
    throw BadInput("--aggregate would hold ", total_bytes, " bytes of sums; raise --memory from ",
                   call.text("--memory"), ", or take a --range at a time");
  }

  ValueWriter writer(call, Secrecy::derived, format_from(call, "--format"), shape.group());
  size_t most = std::bit_floor(8 * call.job_bytes() / shape.group().bits());
  if (!over_points && !over_keys) most = writer.values_in(call.job_bytes());
  if (!points.is_range()) most = std::min(most, call.job_bytes() / sizeof(Index) / 4);
  const size_t most_keys = std::min<uint64_t>(most / std::max<uint64_t>(points.size(), 1),
                                              call.job_bytes() / 2 / shape.key_bytes());
  KeyJobs jobs(source, points, pairwise ? &*pairwise : nullptr, std::max<size_t>(most_keys, 1),
               most);

  Progress progress("points", over_points || over_keys ? nullptr : &writer.output());
  Evaluation evaluation{shape, points, over_points, over_keys,
                        jobs,  writer, progress,    SecretBytes(total_bytes)};
  run_pipeline(call.threads(), [&] { return std::make_unique<EvaluationWorker>(evaluation); });
  progress.erase();
  if (over_keys) writer.encode_and_write(evaluation.totals, totals);
  writer.finish();
}

void run(Call& call) {
  call.at_most_one({"--all", "--range", "--at", "--points", "--pairwise", "--keywords"});
  call.needs("--keywords", "--sum");
  for (const Option& option : SetReader::format_options()) call.needs(option.name, "--keywords");
  call.needs("--dot", "--record-size");
  call.needs("--record-size", "--dot");
  for (const char* other : {"--range", "--at", "--points", "--pairwise", "--sum", "--aggregate"}) {
    call.at_most_one({"--dot", other});
  }
  if (format_from(call, "--format") != Format::raw && call.has("--dot") && call.has("--format")) {
    throw BadInput("--dot writes raw records; leave out --format");
  }
  if (call.has("--pairwise") && call.has("--aggregate") && !call.has("--sum")) {
    throw BadInput("with --pairwise, keys share no point to --aggregate at; add --sum for a total");
  }
  if (std::ranges::none_of(
          std::array{"--all", "--range", "--at", "--points", "--pairwise", "--keywords", "--dot"},
          [&](const char* name) { return call.has(name); })) {
    throw BadInput(
        "say where to evaluate, with --all, --range, --at, --points, --pairwise, --keywords or "
        "--dot");
  }
  call.end_setup();
  KeySource source(call.texts("KEYS"));
  call.has("--dot") ? retrieve(call, source) : evaluate(call, source);
}

}  // namespace

Command dpf_eval() {
  return {"dpf-eval", "Evaluate one party's keys into shares", "halftree dpf-eval k.0 --all > s0",
          Options{{"KEYS", "", "Files of keys, binary or text; - is standard input",
                   Option::kRequired | Option::kRepeated | Option::kInput}} +
              Points::options() +
              Options{
                  {"--pairwise", "FILE", "Key i at point i of FILE", Option::kInput},
                  {"--keywords", "FILE", "At each distinct keyword of this set, with --sum",
                   Option::kInput},
                  {"--sum", "", "Add each key's shares over the points"},
                  {"--aggregate", "", "Add the keys' shares at each point"},
                  {"--memory", "BYTES", "The most that --aggregate may hold", 0, "1G"},
                  {"--dot", "FILE", "Answer PIR queries over the records of FILE", Option::kInput},
                  {"--record-size", "BYTES", "The size of a record, for --dot"},
                  value_format_option(),
                  out_option(),
              } +
              SetReader::format_options(),
          run};
}

}  // namespace halftree::cli
