#include "halftree/io/net/channel_key.hpp"

#include "testing/catch.hpp"

namespace halftree::net {
namespace {

using testing::says;

ChannelKey read(const file::MemorySink& sink) {
  file::Input input{Bytes(sink.bytes)};
  file::ContainerReader container(input);
  return ChannelKey::read(container);
}

TEST_CASE("a channel key comes back from its file", "[net]") {
  crypto::SystemRandom random;
  const ChannelKey key = ChannelKey::generate(random);
  file::MemorySink sink;
  key.write(sink);
  CHECK(std::ranges::equal(read(sink).secret(), key.secret()));
  CHECK(!std::ranges::equal(ChannelKey::generate(random).secret(), key.secret()));
}

TEST_CASE("a container that is not one channel key is refused", "[net]") {
  const auto refusal_of = [](const file::Header& header, size_t keys, size_t frames) {
    file::MemorySink sink;
    file::ContainerWriter writer(sink, header);
    for (size_t i = 0; i < frames; ++i) writer.write_frame(SecretBytes(32 * keys), keys);
    writer.finish();
    return testing::refusal([&] { read(sink); });
  };
  constexpr file::Kind kKind = file::Kind::channel_key;
  CHECK_THAT(refusal_of({file::Kind::pprf_key}, 1, 1), says("a channel key"));
  CHECK_THAT(refusal_of({.kind = kKind, .party = 0}, 1, 1), says("header"));
  CHECK_THAT(refusal_of({.kind = kKind, .parameters = {1}}, 1, 1), says("header"));
  CHECK_THAT(refusal_of({kKind}, 1, 0), says("cut short"));
  CHECK_THAT(refusal_of({kKind}, 2, 1), says("bytes follow"));
  CHECK_THAT(refusal_of({kKind}, 1, 2), says("more than one"));
}

}  // namespace
}  // namespace halftree::net
