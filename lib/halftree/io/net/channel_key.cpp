#include "halftree/io/net/channel_key.hpp"

#include "halftree/core/base/declassify.hpp"

namespace halftree::net {

ChannelKey ChannelKey::generate(crypto::Random& random) {
  ChannelKey key(ct::declassified(random.draw<Block>()));  // Its id.
  random.fill(*key.secret_);
  return key;
}

ChannelKey ChannelKey::read(file::ContainerReader& reader) {
  reader.require_kind({file::Kind::channel_key}, "a channel key");
  ChannelKey key(reader.header().id);
  file::read_only_record(reader, *key.secret_);
  return key;
}

void ChannelKey::write(file::Sink& sink) const {
  file::write_only_record(sink, file::Kind::channel_key, id_, secret());
}

}  // namespace halftree::net
