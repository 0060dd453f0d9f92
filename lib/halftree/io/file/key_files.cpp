#include "halftree/io/file/key_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "halftree/io/file/armor.hpp"

namespace halftree::file {
namespace {

// Several times a bundle of all public root certificates, which a key may follow.
constexpr size_t kSearchedBytes = size_t{1} << 20;

constexpr auto kMarks = std::to_array<std::string_view>({
    "\nhalftree:iUhUUkVF",  // A container as text, after other lines.
    "PRIVATE KEY-----",     // PEM (RFC 7468), with OpenSSL's and OpenSSH's own labels.
    "PRIVATE KEY BLOCK-----",
    "PRIVATE KEY ----",  // SSH2.
    "PuTTY-User-Key-File-", "AGE-SECRET-KEY-", "AGE-PLUGIN-",
    "\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05\x0d",  // DER under a password: PBES2's identifier.
});

// One SEQUENCE that starts with version 0 or 1, as keys of PKCS #8, PKCS #1 and SEC 1 are.
bool is_der_key(Bytes file) {
  if (file.size() < 8 || file[0] != 0x30 || file[1] > 0x82) return false;
  const size_t head = file[1] < 0x80 ? 2 : file[1] - 0x80 + 2;
  const size_t size = file[head - 1] + (head == 4 ? size_t{256} * file[2] : 0);
  return head + size == file.size() && file[head] == 2 && file[head + 1] == 1 &&
         file[head + 2] <= 1;
}

}  // namespace

bool is_protected(const std::string& path, std::optional<Kind> renewed) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return false;
  if (access(path.c_str(), R_OK) != 0) return true;
  Input input = Input::open(path);
  if (renewed && starts_as(input, *renewed)) return false;
  const Bytes start = input.peek(kSearchedBytes);
  const std::string_view text = text_of(start);
  return has_magic(start) || is_der_key(start) || text.starts_with(kArmorPrefix) ||
         std::ranges::any_of(kMarks, [&](auto mark) { return text.find(mark) != text.npos; });
}

}  // namespace halftree::file
