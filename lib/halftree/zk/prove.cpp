#include "halftree/zk/prove.hpp"

namespace halftree::zk {
namespace {

// A segment runs as soon as its correlations are there. The VOLE is silent while it releases them,
// and both parties have as many whenever it speaks, so its messages and the proof's keep one order.
class Feed final : public silent::Outlet {
 public:
  Feed(channel::Session& session, bool is_prover, size_t degree,
       const std::vector<Section>& sections)
      : session_(session),
        is_prover_(is_prover),
        degree_(degree),
        sections_(sections),
        needed_(degree - 1) {
    for (const Section& section : sections) {
      const auto first = [&](Circuit& circuit) { section.statement(circuit, 0); };
      costs_.push_back(section.segments == 0 ? Cost{} : cost_of(first, degree));
      needed_ += section.segments * costs_.back().correlations;
    }
  }

  uint64_t needed() const { return needed_; }

  void put_delta(Bytes delta) override { *delta_ = load<Field>(delta.data()); }

  void put_shares(Bytes shares) override {
    if (is_prover_) {
      fresh_.append(silent::words_of<Wire>(shares));
      if (!proof_) proof_ = Proof::as_prover(session_, degree_);
    } else {
      for (const Field& key : silent::words_of<Field>(shares)) fresh_.push_back({{}, key});
      if (!proof_) proof_ = Proof::as_verifier(session_, degree_, *delta_);
    }
    fresh_.erase(fresh_.begin(), fresh_.end() - std::ssize(run_segments(fresh_)));
  }

  Secret<Field> finish() {
    proof_->finish(fresh_);
    return std::move(delta_);
  }

 private:
  // Returns what is left.
  std::span<const Wire> run_segments(std::span<const Wire> fresh) {
    for (; section_ < sections_.size(); ++section_, segment_ = 0) {
      const Section& section = sections_[section_];
      const Cost& cost = costs_[section_];
      for (; segment_ < section.segments; ++segment_) {
        if (fresh.size() < cost.correlations) return fresh;
        proof_->add_segment([&](Circuit& circuit) { section.statement(circuit, segment_); }, cost,
                            fresh.first(cost.correlations));
        fresh = fresh.subspan(cost.correlations);
        if (section.after) section.after(segment_, proof_->challenge());
      }
    }
    return fresh;
  }

  channel::Session& session_;
  bool is_prover_;
  size_t degree_;
  const std::vector<Section>& sections_;
  std::vector<Cost> costs_;
  uint64_t needed_;
  Secret<Field> delta_;
  std::unique_ptr<Proof> proof_;
  SecretVector<Wire> fresh_;
  size_t section_ = 0;
  uint64_t segment_ = 0;
};

}  // namespace

Secret<Field> prove(channel::Session& session, bool is_prover, size_t degree,
                    const Setting& setting, const std::vector<Section>& sections) {
  Feed feed(session, is_prover, degree, sections);
  silent::extend(session,
                 {silent::Type::gold384,
                  is_prover ? silent::Role::receiver : silent::Role::sender,
                  feed.needed(),
                  silent::Security::malicious,
                  setting.base_ot,
                  setting.threads,
                  {},
                  silent::Role::receiver},
                 feed);
  return feed.finish();
}

}  // namespace halftree::zk
