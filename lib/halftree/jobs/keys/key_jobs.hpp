// Cuts "these keys at those points" into jobs for a pipeline, in the order of the output.
#pragma once

#include <cstdint>
#include <optional>

#include "halftree/core/base/secret.hpp"
#include "halftree/jobs/keys/answer.hpp"
#include "halftree/jobs/keys/key_source.hpp"
#include "halftree/jobs/keys/points.hpp"

namespace halftree::jobs {

/// Some keys, at one slice of the points.
struct KeyJob {
  fss::Keys keys;  ///< They lie in `storage`.
  uint64_t offset = 0;
  size_t count = 0;
  bool is_last = false;          ///< No later job has these keys.
  double expected_total = 0;     ///< About how many evaluations all jobs make, or 0.
  SecretVector<Index> pairwise;  ///< Each key's own point, if they have their own.
  std::vector<Block> tags;       ///< Of each key, for its mask.
  SecretBytes storage;

  explicit KeyJob(const fss::Shape& shape) : keys{{shape, 0, {}}, {}} {}
};

/// `engine`, made anew unless it has `shape`: keys of one stream may differ in function and layout.
template <class Engine, class... Rest>
Engine& for_shape(std::optional<Engine>& engine, const fss::Shape& shape, Rest... rest) {
  if (!engine || engine->shape() != shape) engine.emplace(shape, rest...);
  return *engine;
}

class KeyJobs {
 public:
  /// A job has up to `most_keys` at up to `most_points`, a power of two, of `points`. With
  /// `pairwise`, `points` has size 1 and stands for each key's own. `answer` is told of each key.
  /// All must outlive this.
  KeyJobs(KeySource& source, Answer& answer, const Points& points, PointReader* pairwise,
          size_t most_keys, size_t most_points)
      : source_(source),
        answer_(answer),
        points_(points),
        pairwise_(pairwise),
        most_keys_(most_keys),
        most_points_(most_points) {}

  /// Fills in the next job, or returns false at the end. One thread at a time.
  bool claim(KeyJob& job);

 private:
  void pair_up(KeyJob& job);

  KeySource& source_;
  Answer& answer_;
  const Points& points_;
  PointReader* pairwise_;
  size_t most_keys_;
  size_t most_points_;
  std::optional<fss::Keys> keys_;
  std::vector<Block> tags_;
  uint64_t keys_seen_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace halftree::jobs
