#include "halftree/api/fss.hpp"

#include "halftree/jobs/key_ring.hpp"

namespace halftree::api {

using jobs::KeyRing;

struct Keys::State {
  static Keys of(KeyRing ring) { return Keys(std::make_unique<State>(State{std::move(ring)})); }

  static std::array<Keys, 2> deal(fss::Function function, unsigned bits, std::string_view group,
                                  std::span<const Point> alphas, Bytes betas) {
    auto halves = KeyRing::deal({function, fss::Layout::wide, bits, arith::Group::parse(group)},
                                alphas, betas);
    return {of(std::move(halves[0])), of(std::move(halves[1]))};
  }

  KeyRing ring;
};

std::array<Keys, 2> Keys::generate_dpf(unsigned bits, std::string_view group,
                                       std::span<const Point> alphas, Bytes betas) {
  return State::deal(fss::Function::point, bits, group, alphas, betas);
}

std::array<Keys, 2> Keys::generate_dcf(unsigned bits, std::string_view group,
                                       std::span<const Point> alphas, Bytes betas) {
  return State::deal(fss::Function::comparison, bits, group, alphas, betas);
}

Keys Keys::parse(Bytes file) { return State::of(KeyRing::read(file)); }

std::vector<uint8_t> Keys::serialize() const {
  file::MemorySink sink;
  state_->ring.write(sink);
  return {sink.bytes.begin(), sink.bytes.end()};
}

Keys::Keys(std::unique_ptr<State> state) : state_(std::move(state)) {}
Keys::Keys(Keys&&) noexcept = default;
Keys& Keys::operator=(Keys&&) noexcept = default;
Keys::~Keys() = default;

size_t Keys::size() const { return state_->ring.keys().size(); }
unsigned Keys::party() const { return state_->ring.keys().parameters.party; }
unsigned Keys::bits() const { return state_->ring.keys().parameters.shape.bits(); }
std::string Keys::group() const { return state_->ring.keys().parameters.shape.group().name(); }
size_t Keys::share_bytes(size_t points) const { return state_->ring.share_bytes(points); }

void Keys::evaluate(std::span<const Point> points, MutableBytes shares) {
  state_->ring.evaluate(points, shares);
}

void Keys::evaluate_range(Point first, size_t count, MutableBytes shares) {
  state_->ring.evaluate(KeyRing::Range{first, count}, shares);
}

}  // namespace halftree::api
