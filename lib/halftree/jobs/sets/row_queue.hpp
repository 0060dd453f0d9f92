// Rows that wait their turn, in bounded memory.
#pragma once

#include "halftree/io/file/spool.hpp"
#include "halftree/io/items/table.hpp"

namespace halftree::jobs {

class RowQueue {
 public:
  bool empty() const { return taken_ == spool_.size(); }

  void push(const items::Row& row) {
    if (empty()) spool_ = {}, taken_ = 0;
    SecretBytes record(sizeof(Head));
    const auto add = [&](std::string_view text) {
      record.append(bytes_in(text.size()));
      record.append(bytes_of(text));
    };
    add(row.text);
    std::ranges::for_each(row.cells, add);
    store(record.data(),
          Head{record.size() - sizeof(Head), row.line, row.repeats_header ? 1U : 0U});
    spool_.append(record);
  }

  /// It is valid until the next.
  items::Row pop() {
    const auto head = load<Head>(read(sizeof(Head)).data());
    texts_.clear();
    for (ByteReader reader(read(head.bytes)); !reader.rest().empty();)
      texts_.push_back(text_of(reader.take(reader.read<size_t>())));
    return {head.line, texts_[0], std::span(texts_).subspan(1), head.repeats_header != 0};
  }

 private:
  struct Head {
    uint64_t bytes, line, repeats_header;
  };

  Bytes read(size_t size) {
    const MutableBytes bytes = record_.room(size);
    spool_.read(std::exchange(taken_, taken_ + size), bytes);
    return bytes;
  }

  file::Spool spool_;
  uint64_t taken_ = 0;
  SecretBytes record_;
  std::vector<std::string_view> texts_;
};

}  // namespace halftree::jobs
