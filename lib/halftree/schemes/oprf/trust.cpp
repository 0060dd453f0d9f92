#include "halftree/schemes/oprf/trust.hpp"

#include <cctype>
#include <filesystem>

#include "halftree/io/file/state_folder.hpp"

namespace halftree::oprf {

std::string Trust::pin_for(std::string address) {
  expects(address.find('/') == std::string::npos, "an address is no path");
  for (char& letter : address)
    letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return file::state_folder("pins") / (address + ".pub");
}

void Trust::expect(const PublicKey& key, std::string source) {
  expected_.emplace_back(key, std::move(source));
}

// An output that may replace nothing throws BadInput if its name is taken, early or late. Of first
// uses that race, one therefore makes the pin, and the others read it.
void Trust::expect_pinned(const std::string& path) {
  pin_path_ = path;
  if (std::error_code error; path == "-" || std::filesystem::exists(path, error)) return read_pin();
  try {
    new_pin_.emplace(path, file::OutputPolicy{.owner_only = false});
  } catch (const BadInput&) {
    read_pin();
  }
}

bool Trust::pin(const Client& client) {
  if (!new_pin_) return false;
  client.key().write(*new_pin_);
  bool is_ours = true;
  try {
    file::Output::publish(std::array{&*new_pin_});
  } catch (const BadInput&) {
    is_ours = false;
  }
  read_pin();
  new_pin_.reset();
  require(client);
  return is_ours;
}

void Trust::read_pin() {
  file::Input input = file::Input::open(pin_path_);
  pinned_ = located([&] { return input.name(); },
                    [&] {
                      file::ContainerReader container(input);
                      return PublicKey::read(container);
                    });
}

void Trust::require(const Client& client) const {
  for (const auto& [key, source] : expected_) client.require_key(key, source);
  if (!pinned_) return;
  try {
    client.require_key(*pinned_, pin_path_);
  } catch (const CheckFailed& error) {
    throw CheckFailed(error.what(), ". If so, remove that file; every output will change");
  }
}

}  // namespace halftree::oprf
