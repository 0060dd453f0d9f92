#include "halftree/core/crypto/hash_each.hpp"

#include <algorithm>

#include "halftree/core/base/secret.hpp"
#include "halftree/core/kernel/dispatch.hpp"

namespace halftree::crypto {
namespace {

constexpr size_t kLanes = kernel::kSha512Messages;
constexpr size_t kBlockBytes = 128;

constexpr std::array<uint64_t, 8> kSha384Start = {
    0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
    0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4};
constexpr std::array<uint64_t, 8> kSha512Start = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

// The messages have one size, and fill the first block. Only the first and the last blocks are
// copied.
template <size_t kBytes>
void hash_lanes(std::string_view domain, std::span<const Bytes> messages,
                std::span<std::array<uint8_t, kBytes>> digests) {
  const size_t head = kBlockBytes - 1 - domain.size();
  const size_t size = messages[0].size();
  const size_t tail = (size - head) % kBlockBytes;
  const size_t tail_blocks = ceil_div(tail + 1 + 16, kBlockBytes);

  uint64_t states[kLanes][8];
  Secret<std::array<std::array<uint8_t, 3 * kBlockBytes>, kLanes>> edges;
  for (size_t m = 0; m < kLanes; ++m) {
    std::ranges::copy(kBytes == 48 ? kSha384Start : kSha512Start, states[m]);
    uint8_t* const edge = (*edges)[m].data();
    edge[0] = static_cast<uint8_t>(domain.size());
    copy_bytes(edge + 1, bytes_of(domain));
    copy_bytes(edge + kBlockBytes - head, messages[m].first(head));
    copy_bytes(edge + kBlockBytes, messages[m].last(tail));
    edge[kBlockBytes + tail] = 0x80;
    store(edge + (1 + tail_blocks) * kBlockBytes - 8,
          __builtin_bswap64(8 * (kBlockBytes - head + size)));
  }
  const auto compress = [&](size_t blocks, auto start_of) {
    std::array<const uint8_t*, kLanes> starts{};
    for (size_t m = 0; m < kLanes; ++m) starts[m] = start_of(m);
    kernel::active().sha512_compress(states, starts.data(), blocks);
  };
  compress(1, [&](size_t m) { return (*edges)[m].data(); });
  compress((size - head) / kBlockBytes, [&](size_t m) { return messages[m].data() + head; });
  compress(tail_blocks, [&](size_t m) { return (*edges)[m].data() + kBlockBytes; });
  for (size_t m = 0; m < kLanes; ++m) {
    for (size_t i = 0; 8 * i < kBytes; ++i)
      store(&digests[m][8 * i], __builtin_bswap64(states[m][i]));
  }
}

}  // namespace

// SHA-256 has instructions of its own, which OpenSSL uses.
template <size_t kBytes>
void hash_each(std::string_view domain, std::span<const Bytes> messages,
               std::span<std::array<uint8_t, kBytes>> digests) {
  expects(messages.size() == digests.size() && domain.size() < kBlockBytes,
          "each message has a digest");
  Sha2<kBytes> hash(domain);
  for (size_t i = 0; i < messages.size();) {
    const std::span<const Bytes> next = messages.subspan(i, std::min(kLanes, messages.size() - i));
    const auto alike = std::ranges::count(next, next[0].size(), &Bytes::size);
    if (kBytes > 32 && alike == kLanes && next[0].size() >= kBlockBytes) {
      hash_lanes(domain, next, digests.subspan(i));
      i += kLanes;
    } else {
      digests[i++] = hash.append(next[0]).finish();
    }
  }
}

template void hash_each(std::string_view, std::span<const Bytes>,
                        std::span<std::array<uint8_t, 32>>);
template void hash_each(std::string_view, std::span<const Bytes>,
                        std::span<std::array<uint8_t, 48>>);
template void hash_each(std::string_view, std::span<const Bytes>,
                        std::span<std::array<uint8_t, 64>>);

}  // namespace halftree::crypto
