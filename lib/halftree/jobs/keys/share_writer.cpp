#include "halftree/jobs/keys/share_writer.hpp"

#include <utility>

namespace halftree::jobs {
namespace {

Format format_for(const Arguments& arguments, const Question& question) {
  const bool has_records = question.over == Question::Over::records;
  if (!arguments.has("format")) return has_records ? Format::raw : Format::text;
  const Format format = share_format_from(arguments);
  if (has_records && format != Format::raw)
    throw BadInput("`dot` writes records in binary; leave out `format`");
  return format;
}

}  // namespace

Options ShareWriter::options() {
  return {{"format", "FORMAT", "text, binary, npy, or raw, which has no stamps", 0, "text"},
          {"bare", "", "Leave out the stamps by which combine checks the shares"}};
}

ShareWriter::ShareWriter(Call& call, const Answer& answer)
    : answer_(answer),
      values_(call, Secrecy::derived, format_for(call, answer.question()), answer.group()),
      is_stamped_(!call.has("bare") && call.text("format") != "raw") {}

void ShareWriter::write(Stamp stamp) const {
  stamp.is_binary = values_.format() != Format::text;
  if (is_stamped_) values_.output().write({bytes_of(stamp.line()), bytes_of("\n")});
}

// As late as can be, since the stamp covers what the first share comes from. NumPy reads only what
// starts with its own header.
void ShareWriter::open() {
  if (!std::exchange(has_opened_, true) && values_.format() != Format::npy)
    write(answer_.opening());
}

void ShareWriter::write(Bytes encoded, size_t count) {
  open();
  values_.write(encoded, count);
  count_ += count;
}

void ShareWriter::encode_and_write(Bytes vector, size_t count) {
  open();
  values_.encode_and_write(vector, count);
  count_ += count;
}

void ShareWriter::finish() {
  open();
  values_.finish();
  Stamp closing = answer_.closing();
  closing.count = count_;
  write(closing);
}

}  // namespace halftree::jobs
