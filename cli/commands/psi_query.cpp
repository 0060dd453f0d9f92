// psi-query, and psi-match, which is its last step alone.
#include <algorithm>
#include <cctype>

#include "commands/commands.hpp"
#include "halftree/base/number.hpp"
#include "halftree/psi/service.hpp"
#include "support/call.hpp"
#include "support/container_file.hpp"
#include "support/encoding_cache.hpp"
#include "support/log.hpp"
#include "support/progress.hpp"
#include "support/row_printer.hpp"
#include "support/set_reader.hpp"

namespace halftree::cli {
namespace {

// Which encodings the user will take.
class Pins {
 public:
  static Options options() {
    return {{"--expect-digest", "HEX", "Refuse any encoding but the one with this digest"},
            {"--min-serial", "N", "Refuse an encoding whose serial number is lower", 0, "0"}};
  }

  explicit Pins(const Arguments& arguments)
      : least_serial_(arguments.number("--min-serial", 0, UINT64_MAX)) {
    if (!arguments.has("--expect-digest")) return;
    digest_ = arguments.text("--expect-digest");
    for (char& digit : digest_)
      digit = static_cast<char>(std::tolower(static_cast<uint8_t>(digit)));
    if (digest_.starts_with("0x")) digest_.erase(0, 2);
    if (digest_.size() != 2 * sizeof(crypto::Digest) ||
        digest_.find_first_not_of("0123456789abcdef") != std::string::npos) {
      throw BadInput("--expect-digest takes the 64 hex digits that psi-encode and inspect print");
    }
  }

  void require(const psi::Manifest& manifest, std::string_view name) const {
    if (const std::string digest = to_hex(manifest.digest());
        !digest_.empty() && digest != digest_) {
      throw CheckFailed(name, " has the digest ", digest, ", and not that of --expect-digest");
    }
    if (manifest.serial < least_serial_) {
      throw CheckFailed(name, " has the serial number ", manifest.serial,
                        ", which is older than --min-serial ", least_serial_);
    }
  }

 private:
  uint64_t least_serial_;
  std::string digest_;
};

// Returns how many rows it printed.
uint64_t print_matches(const psi::Query& query, const psi::Encoding& encoding,
                       file::Output& output) {
  RowPrinter printer(output);
  uint64_t matches = 0;
  query.for_each_match(
      encoding,
      [&] {
        if (!query.header().empty()) printer.print(query.header());
      },
      [&](const psi::Query::Row& row) {
        printer.print(row.text);
        ++matches;
      });
  printer.flush();
  return matches;
}

psi::Query read_rows(SetReader& set, const psi::Manifest& manifest) {
  const psi::ItemRule& rule = manifest.rule;
  if (set.columns() != rule.columns) {
    throw BadInput("the server's items have ", unsigned{rule.columns},
                   rule.columns == 1 ? " column" : " columns", " and these have ", set.columns(),
                   ", so none could match; give --column once for each");
  }
  // The server chooses this, and it decides what counts as a match.
  log::write(rule.normalization.name() == items::Normalization::kDefault ? log::Level::detail
                                                                         : log::Level::note,
             concat("the encoding's normalisation is ", rule.normalization.name()));
  psi::Query query(manifest.key, rule, std::string(set.header()));
  while (const std::optional<SetReader::Row> row = set.next(rule.normalization)) {
    query.add_row(row->item, row->text);
  }
  query.close();
  return query;
}

void query_server(Call& call) {
  call.at_most_one({"--encoding", "--cache"});
  call.at_most_one({"--save", "--out"});
  const bool saves = call.has("--save");
  const Pins pins(call);
  const ot::BaseOt base_ot = base_ot_from(call);
  Peer& peer = call.peer();
  const auto key = read_file<psi::PublicKey>(call.text("--public-key"));
  file::Output& output =
      saves ? call.open_output(call.text("--save"), Secrecy::secret, Content::binary)
            : call.open_output(Secrecy::derived, Content::text);
  EncodingCache cache(call.has("--cache") ? std::optional(call.text("--cache")) : std::nullopt,
                      key);
  std::unique_ptr<psi::Encoding> encoding;
  if (call.has("--encoding")) {
    encoding = std::make_unique<psi::Encoding>(file::Input::open(call.text("--encoding")));
    encoding->require_key(key, call.text("--public-key"));
    pins.require(encoding->manifest(), encoding->name());
  }
  SetReader set(call);

  psi::Client client(peer.meet(psi::hello_for(1)), key);
  const psi::Manifest& current = client.manifest();
  if (!encoding) {
    pins.require(current, "the server's encoding");
    encoding = cache.find(current);
  } else if (encoding->manifest().digest() != current.digest()) {
    log::note("the answer is for ", encoding->name(), " (serial ", encoding->manifest().serial,
              "), which is not the server's current encoding (serial ", current.serial, ")");
  }
  call.end_setup();
  psi::Query query = read_rows(set, encoding ? encoding->manifest() : current);
  const size_t count = query.inputs().size();

  const bool fetches = !encoding && (!saves || call.has("--cache"));
  Progress download("bytes", nullptr);
  client.request(count, base_ot, fetches ? &cache : nullptr, [&](uint64_t bytes) {
    download.advance(bytes, static_cast<double>(current.file_bytes));
  });
  download.erase();
  if (fetches) encoding = cache.keep(current);

  Progress progress("items", nullptr);
  client.evaluate(query, call.threads(),
                  [&](uint64_t items) { progress.advance(items, static_cast<double>(count)); });
  progress.erase();
  peer.part();  // The server must not see how the look-up goes.

  const std::string summary = set.summary(query.rows() - count);
  if (saves) {
    query.write(output);
    log::note(summary, "; ", count, " saved");
  } else {
    log::note(summary, "; ", print_matches(query, *encoding, output), " matched");
  }
}

void match_saved(Call& call) {
  const Pins pins(call);
  file::Output& output = call.open_output(Secrecy::derived, Content::text);
  call.end_setup();
  const auto query = read_file<psi::Query>(call.text("FILE"));
  const psi::Encoding encoding(file::Input::open(call.text("--encoding")));
  encoding.require_key(query.key(), call.text("FILE"));
  pins.require(encoding.manifest(), encoding.name());
  if (encoding.manifest().rule != query.rule()) {
    throw BadInput(encoding.name(), " has another normalisation or number of columns than ",
                   call.text("FILE"), " was made with; run psi-query again");
  }
  crypto::SystemRandom random;
  query.verify(random, call.threads());
  log::note(query.rows(), " saved; ", print_matches(query, encoding, output), " matched");
}

}  // namespace

Command psi_query() {
  return {
      "psi-query", "Find which of your items a server has, without showing them",
      "halftree psi-query --public-key server.key.pub --connect 127.0.0.1:7001 --input mine.csv "
      "--column email",
      Options{
          {"--public-key", "FILE", "The server's public key", Option::kRequired | Option::kInput}} +
          SetReader::options() +
          Options{
              {"--encoding", "FILE", "Use this copy of the encoding, and fetch none",
               Option::kInput},
              {"--cache", "DIR", "Keep the fetched encoding there, while it is current"},
          } +
          Pins::options() +
          Options{
              {"--save", "FILE", "Stop before the look-up, and save the query for psi-match"},
              base_ot_option(),
              {"--out", "FILE", "Write the matches to FILE (default: standard output)"},
          } +
          link_options(Station::client),
      query_server};
}

Command psi_match() {
  return {"psi-match", "Look up a saved query in an encoding, with no server",
          "halftree psi-match mine.query --encoding users.enc",
          Options{
              {"FILE", "", "A query from psi-query --save", Option::kRequired | Option::kInput},
              {"--encoding", "FILE", "Any encoding under the same key",
               Option::kRequired | Option::kInput},
              {"--out", "FILE", "Write the matches to FILE (default: standard output)"},
          } + Pins::options(),
          match_saved};
}

}  // namespace halftree::cli
