#include "halftree/schemes/oprf/state_file.hpp"

#include <algorithm>

namespace halftree::oprf {
namespace {

using Verdict = channel::Admission::Verdict;
using Mark = file::Mark<uint64_t>;  // How many rows are spent.

constexpr std::string_view kRemedy = "make a new one with `prepare` and `force`";

// Frame 0 is the mark. Frame 1 is the state. Each row has a frame of its own, so that overwriting
// one can harm no other.
constexpr uint32_t kFirstRowFrame = 2;
constexpr size_t kRowsPerWrite = 4096;

size_t row_width(const State& state) {
  return ClientPart::width(static_cast<Security>(state.security));
}
size_t row_frame_bytes(const State& state) {
  return file::kFrameOverhead + row_width(state) * sizeof(Field);
}

Mark checked(const Mark& mark, const State& state) {
  if (mark.used > state.count) throw BadInput("its mark is out of range");
  return mark;
}

Mark read_start(file::ContainerReader& container, Secret<State>& state) {
  container.require_kind({file::Kind::oprf_state}, "a state from oprf-query `prepare`");
  container.require_bare_header();
  const Mark mark = Mark::read(container);
  *state = file::read_frame_of<State>(container);
  container.require_id(state->key.id());
  if (state->count == 0 || state->count > kMaxStock || state->security > 1 ||
      !state->key.is_possible() || !state->shared.key_offset.is_canonical() ||
      !state->shared.own_delta.is_canonical()) {
    throw BadInput("it holds a number out of range");
  }
  return checked(mark, *state);
}

void read_row(Bytes payload, std::span<Field> row) {
  ByteReader reader(payload);
  for (Field& element : row) element = reader.read<Field>();
  reader.finish();
  if (!std::ranges::all_of(row, &Field::is_canonical))
    throw BadInput("it holds a number out of range");
}

}  // namespace

void write_state(file::Sink& sink, const file::Ledger& ledger, const PublicKey& key,
                 Client::Prepared prepared, uint64_t now) {
  ClientStock& stock = prepared.stock;
  const Secret<State> state({key, prepared.receipt.ticket, stock.size(),
                             now + std::min(prepared.receipt.seconds, UINT64_MAX - now),
                             static_cast<uint64_t>(stock.security()), stock.shared()});
  file::MemorySink pending;
  file::ContainerWriter writer(
      pending, {.kind = file::Kind::oprf_state, .id = key.id(), .version = file::kTokenVersion});
  writer.write_frame(Mark{0, ledger.issue_for_this_boot()}.bytes(), 0);
  writer.write_frame(bytes_in(*state), 0);
  while (stock.size() > 0) {
    const SecretVector<Field> rows = stock.spend(std::min(stock.size(), kRowsPerWrite));
    for (size_t at = 0; at < rows.size(); at += stock.width()) {
      writer.write_frame(bytes_of(std::span(rows).subspan(at, stock.width())), 1);
    }
    if (stock.size() == 0) writer.finish();
    sink.write({pending.bytes});
    pending.bytes.clear();
  }
}

uint64_t verify_state(file::ContainerReader& container, Secret<State>& state) {
  const uint64_t spent = read_start(container, state).used;
  SecretVector<Field> row(row_width(*state));
  for (uint64_t i = 0; i < state->count; ++i)
    read_row(container.next_frame().value_or(Bytes{}), row);
  if (container.next_frame() || container.count() != state->count) {
    throw BadInput("it holds more than it describes");
  }
  return spent;
}

StateFile::StateFile(const std::string& path, file::Ledger ledger)
    : file_(path), ledger_(std::move(ledger)) {
  const Mark mark = read_start(file_.container(), state_);
  spent_ = mark.used;
  const uint64_t end = offset_of_row(state_->count);
  std::array<uint8_t, file::kEndFrameBytes> last{};
  if (file_.input().size() == end + last.size()) file_.descriptor().read_at(end, last);
  const std::optional<file::Frame> frame = file_.container().open_frame(last);
  if (!frame || !frame->is_end)
    throw BadInput("it is cut short, or its end is damaged; prepare again");
  if (mark.token && left() > 0) ledger_.require(*mark.token, kRemedy);
  file_.lock().unlock();
}

// An honest server has lost its part since, and says so. It is asked with a blank row, so that the
// client gets no real one whatever the answer.
void StateFile::refuse_without_token(Client& client) const {
  ClientStock blank(security(), {}, SecretVector<Field>(row_width(*state_)));
  channel::require_granted(client.claim(state_->ticket, spent_, std::move(blank)));
  throw BadInput("it has format version 1, which cannot be told from a copy; ", kRemedy);
}

uint64_t StateFile::offset_of_row(uint64_t row) const {
  return file_.input().consumed() + row * row_frame_bytes(*state_);
}

ClientStock StateFile::read_rows(uint64_t first, uint64_t count) const {
  const size_t width = row_width(*state_);
  SecretBytes bytes(count * row_frame_bytes(*state_));
  file_.descriptor().read_at(offset_of_row(first), bytes);
  ByteReader frames(bytes);
  SecretVector<Field> rows(count * width);
  for (uint64_t i = 0; i < count; ++i) {
    const std::optional<file::Frame> frame =
        file_.container().open_frame(frames.take(row_frame_bytes(*state_)));
    if (!frame || frame->number != kFirstRowFrame + first + i) {
      throw BadInput("row ", first + i, " is damaged (the checksum fails); prepare again");
    }
    const std::span<Field> row = std::span(rows).subspan(i * width, width);
    read_row(frame->payload, row);
    if (row[ClientPart::kU].zero_mask() != 0)
      throw BadInput("row ", first + i, " is spent; prepare again");
  }
  return {security(), state_->shared, std::move(rows)};
}

void StateFile::wipe_rows(uint64_t first, uint64_t count) const {
  const std::vector<uint8_t> zeros(row_width(*state_) * sizeof(Field));
  file::MemorySink frames;
  for (uint64_t i = 0; i < count; ++i) {
    file_.container().seal_frame(static_cast<uint32_t>(kFirstRowFrame + first + i), zeros, frames);
  }
  file_.descriptor().write_at(offset_of_row(first), frames.bytes);
  file_.descriptor().sync();
}

// The lock is held until the server has answered, so that claims reach it in the order of the rows.
void StateFile::claim(Client& client, uint64_t most) {
  const std::lock_guard lock(file_.lock());
  Mark mark = checked(file_.read_mark<uint64_t>(), *state_);
  const uint64_t first = spent_ = mark.used;
  if (left() == 0) {
    throw BadInput("all its ", state_->count,
                   " evaluations are spent; make more with `prepare` and `force`");
  }
  const uint64_t count = std::min(most, left());
  ClientStock rows = read_rows(first, count);
  if (!mark.token) refuse_without_token(client);
  ledger_.renew(*mark.token, kRemedy, [&](const file::Token& next) {
    mark = {first + count, next};
    file_.write_mark(mark.bytes());
  });
  const channel::Admission admission = client.claim(state_->ticket, first, std::move(rows));
  if (admission.verdict != Verdict::granted) {
    file_.write_mark(Mark{first, mark.token}.bytes());  // Neither side has used them.
    channel::require_granted(admission);
  }
  spent_ += count;
  wipe_rows(first, count);
  if (left() == 0) ledger_.forget(*mark.token);
}

}  // namespace halftree::oprf
