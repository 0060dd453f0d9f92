#include "halftree/core/base/benchmark.hpp"
#include "halftree/core/crypto/field_stream.hpp"
#include "halftree/io/channel/memory.hpp"
#include "halftree/schemes/psi/encoding.hpp"
#include "halftree/schemes/psi/encoding_writer.hpp"
#include "halftree/schemes/psi/entry_sorter.hpp"
#include "halftree/schemes/psi/oblivious_vuf.hpp"
#include "halftree/schemes/psi/patch.hpp"
#include "halftree/schemes/psi/tagging.hpp"
#include "halftree/schemes/psi/vole_vuf.hpp"

namespace halftree::psi {
namespace {

SecretKey fresh_key() {
  crypto::SystemRandom random;
  return SecretKey::generate(random);
}

std::vector<Tag> random_tags(size_t count) {
  std::vector<Tag> tags(count);
  crypto::SystemRandom().fill(mutable_bytes_of(std::span(tags)));
  return tags;
}

EntrySorter random_entries(size_t count) {
  EntrySorter sorter(UINT32_MAX, {});
  for (const Tag tag : random_tags(count)) sorter.add({tag});
  return sorter;
}

// From items in memory to an encoding there.
struct Encode {
  explicit Encode(uint32_t label_width) : label(label_width, 'x') {}

  uint64_t operator()() const {
    constexpr uint64_t kItems = 4096;
    EntrySorter sorter(UINT32_MAX, {}, !label.empty());
    std::string item;
    uint64_t made = 0;
    tag_items(
        {key, !label.empty()},
        [&]() -> std::optional<Item> {
          if (made == kItems) return std::nullopt;
          item = "user" + std::to_string(++made) + "@example.org";
          return Item{item, label};
        },
        [&](const Entry& entry) { sorter.add(entry); });
    file::MemorySink sink;
    write_encoding(sink, key,
                   {.key = key.public_key(),
                    .capacity = 2 * kItems,
                    .label_width = static_cast<uint32_t>(label.size())},
                   sorter.sorted());
    return kItems;
  }

  SecretKey key = fresh_key();
  std::string label;
};

// An encoding of a million.
struct Million {
  static constexpr uint64_t kCount = 1'000'000;

  static file::Spool bytes_under(const SecretKey& key) {
    file::MemorySink sink;
    write_encoding(sink, key, {.key = key.public_key(), .capacity = 2 * kCount},
                   random_entries(kCount).sorted());
    return file::Spool(file::Input(sink.bytes));
  }

  SecretKey key = fresh_key();
  Encoding encoding{bytes_under(key), "an encoding"};
};

// A thousand tags, with each page hashed.
struct LookUp : Million {
  uint64_t operator()() const {
    encoding.find_vartime(queried, [](Tag, Bytes) {});
    return queried.size();
  }

  std::vector<Tag> queried = random_tags(1000);
};

// The streaming copy of an update, for each item that is there already.
struct Copy : Million {
  uint64_t operator()() {
    next.bytes.clear();
    update_encoding(encoding, key, 1, {[&] { return added.sorted(); }, merged({})}, next, nullptr,
                    {}, [](uint64_t) {});
    return kCount;
  }

  EntrySorter added = random_entries(100);
  file::MemorySink next;
};

// From base OT to verified values. Each party has one thread.
Benchmark::Work query(size_t count) {
  const SecretKey key = fresh_key();
  const auto for_each_batch = [&](auto action) {
    for (size_t left = count; left > 0; left -= std::min(left, kVufBatch))
      action(std::min(left, kVufBatch));
  };
  return {count, channel::run_pair([&](channel::Session& session, unsigned party) {
            if (party == 0) {
              VufServer server(session, ot::BaseOt::post_quantum, key.scalar());
              return for_each_batch([&](size_t size) { server.answer(size); });
            }
            VufClient client(session, ot::BaseOt::post_quantum, key.public_key().vuf_point());
            for_each_batch([&](size_t size) {
              client.query(crypto::draw_elements<Scalar>(session.random(), size));
            });
          })};
}

Benchmark::Work query_by_vole(size_t count) {
  const SecretKey key = fresh_key();
  return {count, channel::run_pair([&](channel::Session& session, unsigned party) {
            constexpr ot::BaseOt kBaseOt = ot::BaseOt::post_quantum;
            if (party == 0)
              return VoleVufServer(session, kBaseOt, key.scalar(), count).answer(count);
            VoleVufClient(session, kBaseOt, key.public_key().vuf_point(), count)
                .query(crypto::draw_elements<Scalar>(session.random(), count));
          })};
}

}  // namespace

Benchmarks benchmarks() {
  return {benchmark_of<Encode>("psi/encode", "item", 0U),
          benchmark_of<Encode>("psi/encode/labels", "item", 32U),
          benchmark_of<Copy>("psi/update", "item"),
          protocol_benchmark("psi/query/1000", "item", [] { return query(1000); }),
          protocol_benchmark("psi/query/just-one", "item", [] { return query(1); }),
          protocol_benchmark("psi/query/vole/1000", "item", [] { return query_by_vole(1000); }),
          protocol_benchmark("psi/query/vole/just-one", "item", [] { return query_by_vole(1); }),
          benchmark_of<LookUp>("psi/look-up", "item")};
}

}  // namespace halftree::psi
