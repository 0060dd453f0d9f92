// psi-query, and psi-match, which is its last step alone.
#include "commands/commands.hpp"
#include "halftree/psi/copies.hpp"
#include "halftree/psi/last_serial.hpp"
#include "halftree/psi/service.hpp"
#include "support/call.hpp"
#include "support/container_file.hpp"
#include "support/empty_input.hpp"
#include "support/label_column.hpp"
#include "support/log.hpp"
#include "support/pins.hpp"
#include "support/progress.hpp"
#include "support/row_printer.hpp"
#include "support/set_reader.hpp"

namespace halftree::cli {
namespace {

// Returns how many rows match.
uint64_t print_matches(const psi::Query& query, const psi::Encoding& encoding, LabelColumn labels,
                       file::Output& output) {
  const bool has_labels = encoding.manifest().label_width > 0 && labels.is_wanted();
  RowPrinter printer(output);
  const psi::Query::Matches matches = query.for_each_match(
      encoding,
      [&] {
        const std::string header = has_labels ? labels.start(query) : query.layout().header;
        if (!header.empty()) printer.print(header);
      },
      [&](const psi::Query::Row& row) {
        if (has_labels) return printer.print(labels.row(row.text, row.label));
        if (!row.is_further) printer.print(row.text);
      });
  printer.flush();
  return matches.rows;
}

psi::Query read_rows(const Call& call, SetReader& set, const psi::Manifest& manifest) {
  const items::Rule& rule = manifest.rule;
  set.require_columns(rule.forms.size(), "the server's items");
  // The server chooses this, and it decides what counts as a match.
  log::write(rule.forms[0].steps.name() == items::Normalization::kDefault ? log::Level::detail
                                                                          : log::Level::note,
             concat("the encoding's normalisation is ", rule.forms[0].steps.name()));
  psi::Query query(manifest,
                   {std::string(set.header()), set.separator(), !call.has("--no-quotes")});
  while (const std::optional<SetReader::Row> row = set.next(rule.forms[0].steps)) {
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
  const LabelColumn labels(call);
  const auto protocol = call.choice<psi::Protocol>(
      "--protocol", {{"ot", psi::Protocol::ot}, {"vole", psi::Protocol::vole}});
  const ot::BaseOt base_ot = base_ot_from(call);
  Peer& peer = call.peer();
  const auto key = read_file<psi::PublicKey>(call.text("--public-key"));
  file::Output& output =
      saves ? call.open_output(call.text("--save"), Secrecy::secret, Content::binary)
            : call.open_output(Secrecy::derived, Content::text);
  psi::Cache cache(call.optional_text("--cache"), key);
  std::unique_ptr<psi::Encoding> encoding;
  if (call.has("--encoding")) {
    encoding = psi::Encoding::verified(file::Input::open(call.text("--encoding")));
    encoding->require_key(key, call.text("--public-key"));
    pins.require(encoding->manifest(), encoding->name());
  }
  SetReader set(call);

  const psi::LastSerial last(key, net::Endpoint::parse(call.text("--connect")).text(),
                             call.optional_text("--cache"));
  psi::Client client(peer.meet(psi::hello_for(1)), key, protocol);
  const psi::Manifest& current = client.manifest();
  if (!call.has("--expect-digest")) last.require(current);
  if (!encoding) {
    pins.require(current, "the server's encoding");
    encoding = cache.find(current, [](std::string_view damage) {
      log::note("fetching the encoding again: ", damage);
    });
  } else if (!call.has("--expect-digest")) {
    psi::require_current(*encoding, current);
  }
  last.raise(current, [](std::string_view cause) {
    log::note("the server's serial is not remembered: ", cause);
  });
  call.end_setup();
  psi::Query query = read_rows(call, set, encoding ? encoding->manifest() : current);
  const size_t count = query.inputs().size();
  if (set.filled_rows() == 0) refuse_emptying(call, "the input has no rows", output);

  const bool fetches = !encoding && (!saves || call.has("--cache"));
  Progress download("bytes", nullptr);
  client.request(set.filled_rows(), base_ot, fetches ? &cache : nullptr, [&](uint64_t bytes) {
    download.advance(bytes, static_cast<double>(current.file_bytes));
  });
  download.erase();
  if (fetches) encoding = cache.keep(current);

  Progress progress("items", nullptr);
  const auto asked = static_cast<double>(psi::padded_count(set.filled_rows()));
  client.evaluate(query, call.threads(), [&](uint64_t items) { progress.advance(items, asked); });
  progress.erase();
  peer.part();  // The server must not see how the look-up goes.
  // Nor whether its normalisation has left any item.
  if (query.rows() == 0) refuse_emptying(call, "the input has no items", output);

  const std::string summary = set.summary(query.rows() - count);
  if (saves) {
    query.write(output);
    log::note(summary, "; ", count, " saved");
  } else {
    log::note(summary, "; ", print_matches(query, *encoding, labels, output), " matched");
  }
}

void match_saved(Call& call) {
  const Pins pins(call);
  const LabelColumn labels(call);
  file::Output& output = call.open_output(Secrecy::derived, Content::text);
  call.end_setup();
  const auto query = read_file<psi::Query>(call.text("FILE"));
  const auto encoding = psi::Encoding::verified(file::Input::open(call.text("--encoding")));
  encoding->require_key(query.key(), call.text("FILE"));
  pins.require(encoding->manifest(), encoding->name());
  if (!call.has("--expect-digest")) psi::require_as_new(*encoding, query);
  if (encoding->manifest().rule != query.rule()) {
    throw BadInput(encoding->name(), " has another normalisation or number of columns than ",
                   call.text("FILE"), " was made with; run psi-query again");
  }
  if (query.rows() == 0) refuse_emptying(call, call.text("FILE") + " has no rows", output);
  crypto::SystemRandom random;
  query.verify(random, call.threads());
  log::note(query.rows(), " saved; ", print_matches(query, *encoding, labels, output), " matched");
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
              {"--encoding", "FILE", "Use this copy of the current encoding, and fetch none",
               Option::kInput},
              {"--cache", "DIR", "Keep the fetched encoding there, while it is current"},
          } +
          Pins::options() +
          Options{
              {"--save", "FILE", "Stop before the look-up, and save the query for psi-match"},
              {"--protocol", "NAME", "vole, or the paper's ot, which moves far more", 0, "vole"},
              base_ot_option(),
              allow_empty_option(),
              LabelColumn::option(),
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
              {"--encoding", "FILE", "The encoding of that time, or a later one",
               Option::kRequired | Option::kInput},
              {"--out", "FILE", "Write the matches to FILE (default: standard output)"},
              allow_empty_option(),
              LabelColumn::option(),
          } + Pins::options(),
          match_saved};
}

}  // namespace halftree::cli
