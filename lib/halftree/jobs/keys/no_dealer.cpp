#include "halftree/jobs/keys/no_dealer.hpp"

#include <cmath>

#include "halftree/io/file/armor.hpp"
#include "halftree/io/items/lines.hpp"
#include "halftree/jobs/run/log.hpp"
#include "halftree/jobs/values/fields.hpp"

namespace halftree::jobs {
namespace {

file::Output& open_own_output(Call& call, bool prints) {
  if (call.has("out0") || call.has("out1"))
    throw BadInput("with a peer, each side writes only its own keys; use `out` FILE");
  return call.open_output(Secrecy::secret, prints ? Content::text : Content::binary);
}

}  // namespace

Options peer_options() {
  Options options = link_options(Station::equal);
  options[0].help = "Use no dealer: be party 0, and wait for the peer here (semi-honest)";
  options[1].help = "Use no dealer: be party 1, and connect to the peer there (semi-honest)";
  return options + Options{base_ot_option()};
}

bool has_peer(const Call& call) {
  if (call.loan() != nullptr || call.has("listen") || call.has("connect")) return true;
  for (const Option& option : peer_options()) {
    if (call.has(option.name))
      throw BadInput(option_name(option.name), " needs `listen` or `connect`");
  }
  return false;
}

KeyParty::KeyParty(Call& call, const fss::Shape& shape,
                   const std::function<void(size_t)>& require_count)
    : call_(call),
      shape_(shape),
      setting_{base_ot_from(call), call.threads()},
      prints_(!call.has("out") || call.text("out") == "-"),
      output_(open_own_output(call, prints_)),
      progress_("nodes", &output_) {
  file::Input input = call.source("input").open();
  if (input.is_terminal()) log::note("type your shares of ALPHA [BETA], then Ctrl-D");
  items::LineReader lines(input);
  LineSplitter split;
  // If both leave BETA out, it is 1, as with a dealer.
  const char* const fallback = call.peer().party() == 0 ? "1" : "0";
  while (const std::optional<std::string_view> line = lines.next_filled(items::Wait::yes)) {
    located([&] { return lines.place(); },
            [&] {
              require_count(alphas.size() + 1);
              alphas.push_back(parse_point_line(split(*line), shape, fallback,
                                                betas.extend(shape.group().bytes())));
            });
  }
}

channel::Session& KeyParty::meet(const std::string& command, std::vector<channel::Parameter> more,
                                 size_t trees) {
  more.insert(more.begin(), {{"bits", std::to_string(shape_.bits())},
                             {"group", shape_.group().name()},
                             {"base-ot", call_.text("base-ot")},
                             {"a line count of", std::to_string(alphas.size())}});
  session_ = &call_.peer().meet({command, 2, call_.peer().role(), std::move(more)});
  const double nodes = std::ldexp(static_cast<double>(trees), static_cast<int>(shape_.depth()) + 1);
  setting_.progress = [this, nodes](uint64_t count) {
    call_.end_setup();
    call_.peer().require_present();
    progress_.advance(count, nodes);
  };
  return *session_;
}

void KeyParty::print(Bytes container) {
  progress_.erase();
  output_.write({file::Armor().wrap(container), bytes_of("\n")});
}

void KeyParty::write(const fss::Keys& keys) {
  const auto write_to = [&](file::Sink& sink, const fss::Keys& some) {
    fss::write_keys(sink, some, next_id(), file::kMaxFrameBytes / 2);
  };
  if (!prints_) return write_to(output_, keys);
  for (size_t i = 0; i < keys.size(); ++i) {
    file::MemorySink container;
    write_to(container, keys.slice(i, 1));
    print(container.bytes);
  }
}

void KeyParty::write(const fss::MultiKey& key) {
  if (!prints_) return fss::write_key(output_, key, next_id());
  file::MemorySink container;
  fss::write_key(container, key, next_id());
  print(container.bytes);
}

}  // namespace halftree::jobs
