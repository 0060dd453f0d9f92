#include "halftree/jobs/run/link.hpp"

#include "halftree/jobs/run/container_file.hpp"

namespace halftree::jobs {
namespace {

constexpr size_t kMaxPemBytes = size_t{16} << 20;

bool given(const Arguments& arguments, std::string_view name) {
  return arguments.declares(name) && arguments.has(name);
}

net::Endpoint read_endpoint(const Arguments& arguments, bool listens) {
  if (listens == given(arguments, "connect")) {
    arguments.at_most_one({"listen", "connect"});
    throw BadInput("give one side `listen` HOST:PORT, and the other `connect` HOST:PORT");
  }
  const char* const option = listens ? "listen" : "connect";
  const std::string text = arguments.text(option);
  net::Endpoint endpoint =
      located([&] { return option_name(option); }, [&] { return net::Endpoint::parse(text); });
  if (!listens && endpoint.port == 0) {
    throw BadInput("`connect` cannot take port 0; give the port that the listener printed");
  }
  return endpoint;
}

SecretBytes read_pem(const file::Source& source) {
  file::Input input = source.open();
  SecretBytes pem;
  pem.append(input.peek(kMaxPemBytes + 1));
  if (pem.size() > kMaxPemBytes) throw BadInput(input.name(), " is too large for PEM: over 16 MiB");
  return pem;
}

std::optional<net::Certificates> read_certificates(const Arguments& arguments,
                                                   const net::Endpoint& endpoint) {
  if (given(arguments, "tls-ca")) {
    arguments.at_most_one({"channel-key", "no-tls", "tls-ca"});
    std::string path = arguments.text("tls-ca");
    const SecretBytes pem = read_pem(arguments.source("tls-ca"));
    return located([&] { return path; },
                   [&] { return net::Certificates::to_trust(pem, endpoint.host); });
  }
  if (!given(arguments, "tls-cert") && !given(arguments, "tls-key")) return std::nullopt;
  arguments.needs("tls-cert", "tls-key");
  arguments.needs("tls-key", "tls-cert");
  arguments.at_most_one({"channel-key", "no-tls", "tls-cert"});
  const SecretBytes chain = read_pem(arguments.source("tls-cert"));
  const SecretBytes key = read_pem(arguments.source("tls-key"));
  return located(
      [&] { return concat(arguments.text("tls-cert"), " and ", arguments.text("tls-key")); },
      [&] { return net::Certificates::to_show(chain, key); });
}

}  // namespace

Options link_options(Station station) {
  const unsigned only = station == Station::equal ? 0 : Option::kRequired;
  Options options;
  if (station != Station::client) {
    options.push_back({"listen", "HOST:PORT",
                       station == Station::server ? "Serve here; port 0 picks one"
                                                  : "Wait for the peer here; port 0 picks one",
                       only});
  }
  if (station != Station::server) {
    options.push_back({"connect", "HOST:PORT", "Connect to the peer there", only});
  }
  if (station == Station::client) {
    options.push_back(
        {"tls-ca", "FILE", "Use TLS, and trust these certificates (PEM)", Option::kInput});
  }
  if (station == Station::server) {
    options.push_back(
        {"tls-cert", "FILE", "Use TLS under this certificate chain (PEM)", Option::kInput});
    options.push_back({"tls-key", "FILE", "The certificate's private key (PEM)", Option::kInput});
  }
  return options + Options{
                       {"channel-key", "FILE", "Use TLS under this key, from 'keygen channel'",
                        Option::kInput},
                       {"no-tls", "", "Allow plain TCP beyond loopback"},
                       {"timeout", "SECONDS",
                        "Give up on a peer that is absent or silent for this long", 0, "30"},
                   };
}

Link::Link(const Arguments& arguments, const net::Loan* lent)
    : loan(lent),
      listens(loan != nullptr ? loan->listens : given(arguments, "listen")),
      endpoint(loan != nullptr ? net::Endpoint{} : read_endpoint(arguments, listens)),
      settings{
          .timeout = std::chrono::seconds(arguments.number("timeout", 1, net::kMaxTimeout.count())),
          .certificates = read_certificates(arguments, endpoint),
          .plain_anywhere = arguments.has("no-tls")} {
  for (const char* const name :
       {"listen", "connect", "channel-key", "tls-ca", "tls-cert", "timeout"}) {
    if (loan != nullptr && given(arguments, name))
      throw BadInput(option_name(name), " does not go with a transport of the caller's");
  }
  arguments.at_most_one({"channel-key", "no-tls"});
  if (arguments.has("channel-key")) {
    settings.key = read_file<net::ChannelKey>(arguments.source("channel-key"));
  }
}

void announce(const net::Endpoint& bound, bool is_server) {
  if (Observer* const observer = Scope::current().observer)
    observer->listening(bound.text(), is_server);
}

Option base_ot_option() {
  return {"base-ot", "KIND", "pq (ML-KEM) or classical (ristretto255)", 0, "pq"};
}

ot::BaseOt base_ot_from(const Arguments& arguments) {
  return arguments.choice<ot::BaseOt>(
      "base-ot", {{"pq", ot::BaseOt::post_quantum}, {"classical", ot::BaseOt::classical}});
}

}  // namespace halftree::jobs
