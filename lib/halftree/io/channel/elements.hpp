// Field elements from a peer, which are refused unless they are canonical.
#pragma once

#include <span>

#include "halftree/io/channel/channel.hpp"

namespace halftree::channel {

template <class Field>
void require_canonical(const Field& element) {
  if (!element.is_canonical()) throw CheckFailed("the peer sent a number outside the field");
}

template <class Field>
void receive_elements(Channel& channel, Message kind, std::span<Field> elements) {
  channel.receive(kind, mutable_bytes_of(elements));
  for (const Field& element : elements) require_canonical(element);
}

template <class Field>
Field receive_element(Channel& channel, Message kind) {
  Field element{};
  receive_elements(channel, kind, std::span(&element, 1));
  return element;
}

}  // namespace halftree::channel
