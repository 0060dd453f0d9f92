#include "halftree/jobs/keys/stamp.hpp"

#include <algorithm>

#include "halftree/core/base/number.hpp"

namespace halftree::jobs {
namespace {

std::string name_of(const std::optional<arith::Group>& group) {
  return group ? group->name() : "bytes";
}

std::string hex(uint64_t number) { return "0x" + to_hex(bytes_in(__builtin_bswap64(number))); }

// The value of the word NAME=VALUE, which is empty if there is none.
std::string_view field(std::string_view line, std::string_view name) {
  const size_t at = line.find(concat(" ", name, "="));
  if (at == std::string_view::npos) return {};
  line.remove_prefix(at + name.size() + 2);
  return line.substr(0, line.find(' '));
}

}  // namespace

std::string Stamp::line() const {
  return concat(kPrefix, "party=", party, " group=", name_of(group),
                " format=", is_binary ? "binary" : "text", mask != 0 ? " mask=" + hex(mask) : "",
                " keys=", hex(keys), " points=", hex(points),
                count ? concat(" count=", *count) : "");
}

Stamp Stamp::parse(std::string_view line) {
  const auto number = [&](std::string_view name) {
    uint64_t value = 0;
    return parse_word_vartime(field(line, name), value) == Parsed::ok ? std::optional(value)
                                                                      : std::nullopt;
  };
  Stamp stamp{.party = number("party") == 1 ? 1U : 0U,
              .group = std::nullopt,
              .is_binary = field(line, "format") == "binary",
              .mask = number("mask").value_or(0),
              .keys = number("keys").value_or(0),
              .points = number("points").value_or(0),
              .count = number("count")};
  if (const std::string_view name = field(line, "group"); !name.empty() && name != "bytes")
    stamp.group = arith::Group::parse(name);
  if (stamp.line() != line)
    throw BadInput("its stamp is damaged, or from a later halftree; get another copy");
  return stamp;
}

void require_pair(const Stamp& first, const Stamp& second) {
  if (first.group != second.group) {
    throw CheckFailed("one is in the group ", name_of(first.group), ", and the other in ",
                      name_of(second.group));
  }
  if (first.mask != second.mask) {
    throw CheckFailed(
        std::min(first.mask, second.mask) == 0 ? "only one is masked" : "they have different masks",
        "; both parties need the same `mask-key`");
  }
  if (first.keys != second.keys) {
    throw CheckFailed("they come from different keys; each party needs its half of every pair, ",
                      "in one order unless they `aggregate`, and any `pairwise` points alike");
  }
  if (first.party == second.party)
    throw CheckFailed("both are party ", first.party, "'s; give one from each party");
  if (first.points != second.points) {
    throw CheckFailed(first.group ? "the parties' points, sets or sums differ"
                                  : "the parties' databases or record sizes differ",
                      "; evaluate both keys with the same options and files");
  }
}

}  // namespace halftree::jobs
