#include "halftree/jobs/keys/key_sink.hpp"

#include <filesystem>

#include "halftree/jobs/run/prefix.hpp"

namespace halftree::jobs {
namespace {

// The two halves' files. Nothing if the keys go, as text, to one stream.
std::optional<std::array<std::string, 2>> binary_paths(const Arguments& arguments) {
  arguments.at_most_one({"out", "out0"});
  arguments.at_most_one({"out", "out1"});
  arguments.needs("out0", "out1");
  arguments.needs("out1", "out0");
  if (arguments.has("out0")) return {{arguments.text("out0"), arguments.text("out1")}};
  if (!arguments.has("out")) return std::nullopt;

  const std::string prefix = arguments.text("out");
  std::error_code unknown;
  if (prefix == "-" || prefix == "/dev/stdout" ||
      (prefix != "/dev/null" && std::filesystem::is_other(prefix, unknown))) {
    return std::nullopt;
  }
  return {{with_prefix(prefix, ".0"), with_prefix(prefix, ".1")}};
}

}  // namespace

PairOutputs::PairOutputs(Call& call) {
  const auto paths = binary_paths(call);
  if (!paths) text_ = &call.open_output(Secrecy::secret, Content::text);
  for (size_t party = 0; paths && party < 2; ++party) {
    halves_[party] = &call.open_output((*paths)[party], Secrecy::secret, Content::binary);
  }
}

void require_room_in_line(size_t key_bytes) {
  constexpr size_t kMostAsText = size_t{700} << 10;  // Its line is then under 1 MiB.
  if (key_bytes > kMostAsText) {
    throw BadInput("a key takes ", key_bytes,
                   " bytes, which is too long for a line of text; write files, with `out`");
  }
}

void PairOutputs::require_room(size_t key_bytes) const {
  if (text_ != nullptr) require_room_in_line(key_bytes);
}

void PairOutputs::write(const std::array<fss::MultiKey, 2>& keys, Block id) const {
  for (const fss::MultiKey& key : keys) {
    if (text_ == nullptr) {
      fss::write_key(half(key.party), key, id);
      continue;
    }
    file::MemorySink container;
    fss::write_key(container, key, id);
    text_->write({file::Armor().wrap(container.bytes), bytes_of(key.party == 0 ? "\t" : "\n")});
  }
}

Options KeySink::options() {
  return {
      {"out", "PREFIX",
       "Write PREFIX.0 and PREFIX.1, or with no dealer that one file (default: print text)",
       Option::kOutput},
      {"out0", "FILE", "Write party 0's keys to FILE", Option::kOutput},
      {"out1", "FILE", "Write party 1's keys to FILE", Option::kOutput},
  };
}

KeySink::KeySink(Call& call, const fss::Shape& shape, crypto::Random& random)
    : shape_(shape), random_(random), outputs_(call) {
  if (text_ != nullptr) return;
  const auto id = random.draw<Block>();
  for (const unsigned party : {0, 1}) halves_.emplace_back(outputs_.half(party), header(party, id));
}

file::Header KeySink::header(unsigned party, Block id) const {
  return fss::key_header({shape_, party}, id);
}

void KeySink::prepare(Batch& batch) const {
  if (text_ == nullptr) return;
  std::vector<Block> ids(batch.count);
  random_.fill(mutable_bytes_of(std::span(ids)));
  std::array<file::Header, 2> headers = {header(0, {}), header(1, {})};
  const size_t size = shape_.key_bytes();
  batch.text.clear();
  for (size_t i = 0; i < batch.count; ++i) {
    for (const unsigned party : {0, 1}) {
      headers[party].id = ids[i];
      batch.container.bytes.clear();
      file::ContainerWriter writer(batch.container, headers[party]);
      writer.write_frame(Bytes(batch.keys[party]).subspan(i * size, size), 1);
      writer.finish();
      batch.text.append(batch.armor.wrap(batch.container.bytes));
      batch.text.push_back(party == 0 ? '\t' : '\n');
    }
  }
}

void KeySink::write(const Batch& batch) {
  if (text_ != nullptr) text_->write({batch.text});
  for (size_t party = 0; party < halves_.size(); ++party) {
    halves_[party].write_frame(Bytes(batch.keys[party]).first(batch.count * shape_.key_bytes()),
                               batch.count);
  }
}

void KeySink::finish() {
  for (file::ContainerWriter& half : halves_) half.finish();
}

}  // namespace halftree::jobs
