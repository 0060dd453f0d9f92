#include "halftree/schemes/zk/statements.hpp"

#include <algorithm>

#include "halftree/core/base/bits.hpp"

namespace halftree::zk {

size_t Statements::record_bytes() const {
  return 2 * ceil_div(program_.input_bits, 8) + ceil_div(program_.outputs.size(), 8);
}

void Statements::add(const Claim& claim) {
  expects(!digest_, "statements are added before their digest is taken");
  const size_t size = ceil_div(program_.input_bits, 8);
  const MutableBytes record = packed_.room(record_bytes());
  pack_bits(claim.is_secret, record.data());
  pack_bits(claim.inputs, record.data() + size);
  pack_bits(claim.outputs, record.data() + 2 * size);
  records_.append(record);
  for (size_t i = 0; i < size; ++i) record[size + i] &= ~record[i];
  hash_.append(record);
  secret_bits_ += std::ranges::count(claim.is_secret, 1);
  ++count_;
}

void Statements::read(uint64_t number, Claim& claim) const {
  const size_t size = ceil_div(program_.input_bits, 8);
  const MutableBytes record = packed_.room(record_bytes());
  records_.read(number * record.size(), record);
  unpack_bits(record.data(), claim.is_secret);
  unpack_bits(record.data() + size, claim.inputs);
  unpack_bits(record.data() + 2 * size, claim.outputs);
}

Statements::Digest Statements::program_digest() const {
  crypto::Sha512 hash("halftree circuit");
  const auto add_list = [&](const auto& list) {
    hash.write(uint64_t{list.size()}).append(bytes_of(std::span(list)));
  };
  add_list(program_.input_widths);
  add_list(program_.output_widths);
  add_list(program_.gates);
  add_list(program_.runs);
  add_list(program_.outputs);
  return hash.finish();
}

const Statements::Digest& Statements::digest() {
  return digest_ ? *digest_ : digest_.emplace(hash_.write(count_).finish());
}

}  // namespace halftree::zk
