#include "halftree/jobs/keys/dpf_eval_dot.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "halftree/core/base/bits.hpp"
#include "halftree/core/base/pipeline.hpp"
#include "halftree/jobs/keys/key_jobs.hpp"
#include "halftree/jobs/keys/share_writer.hpp"
#include "halftree/jobs/run/empty_input.hpp"
#include "halftree/jobs/run/progress.hpp"
#include "halftree/schemes/fss/pir.hpp"

namespace halftree::jobs {
namespace {

// A thread holds a record and an answer, so large records take fewer threads, down to two.
constexpr uint64_t kRecordBytesInHand = uint64_t{16} << 20;

struct Retrieval {
  const fss::Shape& shape;
  const file::Spool& database;
  size_t record_bytes;
  KeyJobs& key_jobs;
  Answer& answer;
  ShareWriter& writer;
  Progress progress{"records", &writer.values().output()};
  Index digests = 0;         // Of this pass, so far.
  SecretBytes answers = {};  // Of the keys in hand, so far.
};

class RetrievalWorker final : public Worker {
 public:
  explicit RetrievalWorker(Retrieval& shared) : shared_(shared), job_(shared.shape) {}

  bool claim() override { return shared_.key_jobs.claim(job_); }

  void work() override {
    const uint64_t offset = job_.offset * shared_.record_bytes;
    const MutableBytes records = records_.room(job_.count * shared_.record_bytes);
    const size_t present = std::min<uint64_t>(records.size(), shared_.database.size() - offset);
    shared_.database.read(offset, records.first(present));
    std::ranges::fill(records.subspan(present), 0);
    digest_ = shared_.answer.digest_records(job_.offset, records);
    answers_.assign(job_.keys.size() * shared_.record_bytes, 0);
    for_shape(server_, job_.keys.parameters.shape, shared_.record_bytes)
        .accumulate(job_.keys, job_.offset, records, answers_);
  }

  void commit() override {
    if (job_.offset == 0) {
      std::swap(shared_.answers, answers_);
    } else {
      xor_bits(shared_.answers.data(), 0, answers_.data(), 0, 8 * answers_.size());
    }
    shared_.digests += digest_;
    if (job_.is_last) {
      shared_.answer.end_pass(std::exchange(shared_.digests, 0));
      for (size_t i = 0; i < job_.tags.size(); ++i) {
        shared_.answer.mask(job_.tags[i], job_.keys.parameters.party, 0, shared_.answers,
                            i * shared_.record_bytes, shared_.record_bytes);
      }
      shared_.writer.write(shared_.answers, shared_.answers.size());
    }
    shared_.progress.advance(job_.keys.size() * job_.count, job_.expected_total);
  }

 private:
  Retrieval& shared_;
  KeyJob job_;
  std::optional<fss::PirServer> server_;
  SecretBytes records_, answers_;
  Index digest_ = 0;
};

}  // namespace

void retrieve(Call& call, KeySource& source, Answer& answer) {
  const fss::Shape& shape = source.shape();
  const size_t record_bytes = answer.question().record_bytes;
  fss::PirServer::require_bits(shape);
  file::Input input = call.source("dot").open();
  const std::string name = input.name();
  const file::Spool database(std::move(input));
  if (database.size() == 0) refuse_empty(call, name + " has no records");
  if (database.size() % record_bytes != 0 && !call.has("pad")) {
    throw BadInput(name, ": its ", database.size(), " bytes are not a whole number of records of ",
                   record_bytes, "; check `record-size`, which counts any line end, or give `pad` ",
                   "if the last record is short");
  }
  const Points records(0, ceil_div(database.size(), record_bytes));
  if (!within_domain(0, records.size(), shape.bits())) {
    throw BadInput(name, ": its ", records.size(), " records are more than the 2^", shape.bits(),
                   " points of the keys; check `record-size`, or use `bits` ",
                   std::bit_width(records.size() - 1));
  }

  const size_t most = std::max(std::bit_floor(call.job_bytes() / record_bytes),
                               Answer::records_at_once(record_bytes));
  const size_t most_keys = std::min<size_t>(most, 64);
  KeyJobs key_jobs(source, answer, records, nullptr, most_keys, most);
  ShareWriter writer(call, answer);
  Retrieval retrieval{shape, database, record_bytes, key_jobs, answer, writer};
  const uint64_t most_threads = std::max<uint64_t>(kRecordBytesInHand / record_bytes, 2);
  const auto threads = static_cast<unsigned>(std::min<uint64_t>(call.threads(), most_threads));
  run_pipeline(threads, [&] { return std::make_unique<RetrievalWorker>(retrieval); });
  writer.finish();
}

}  // namespace halftree::jobs
