#include "halftree/io/file/key_files.hpp"

#include "halftree/io/file/armor.hpp"
#include "testing/catch.hpp"
#include "testing/files.hpp"

namespace halftree::file {
namespace {

using namespace testing;

bool is_kept(std::string_view text, std::optional<Kind> renewed = std::nullopt) {
  const TempFolder folder;
  return is_protected(folder.write("file", bytes_of(text)), renewed);
}

std::string pem(std::string_view label) {
  return concat("-----BEGIN ", label, "-----\r\nAAAA\r\n-----END ", label, "-----\r\n");
}

std::string container(Kind kind) { return std::string(text_of(container_of({.kind = kind}, {}))); }

TEST_CASE("A private key as text is found, also after much else", "[file]") {
  std::string certificates;
  while (certificates.size() < 500'000) certificates += "# A root\n" + pem("CERTIFICATE");
  for (const std::string& key :
       {pem("PRIVATE KEY"), pem("ENCRYPTED PRIVATE KEY"), pem("EC PRIVATE KEY"),
        pem("OPENSSH PRIVATE KEY"), pem("PGP PRIVATE KEY BLOCK"),
        std::string("---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n"),
        std::string("PuTTY-User-Key-File-3: ssh-ed25519\n"), std::string("AGE-SECRET-KEY-1QQ\n"),
        std::string("AGE-PLUGIN-YUBIKEY-1QQ\n"),
        std::string(text_of(Armor().wrap(bytes_of(container(Kind::dpf_key)))))}) {
    CAPTURE(key);
    CHECK(is_kept(key));
    CHECK(is_kept(certificates + key));
  }
  CHECK_FALSE(is_kept(certificates + pem("PUBLIC KEY") + "halftree: a private key is needed\n"));
}

TEST_CASE("Of halftree's files, only the kind that is being renewed is not kept", "[file]") {
  CHECK(is_kept(container(Kind::psi_key)));
  for (const Kind held : {Kind::psi_encoding, Kind::psi_part, Kind::psi_patch}) {
    CHECK(is_kept(container(held)));
    for (const Kind renewed : {Kind::psi_encoding, Kind::psi_part, Kind::psi_patch})
      CHECK(is_kept(container(held) + pem("PRIVATE KEY"), renewed) == (held != renewed));
  }
  CHECK_FALSE(is_kept(""));
  CHECK_FALSE(is_protected(TempFolder() / "missing"));
}

}  // namespace
}  // namespace halftree::file
