#include "halftree/jobs/run/report.hpp"

#include <nlohmann/json.hpp>

namespace halftree::jobs {
namespace {

using Json = nlohmann::ordered_json;

struct JsonOf {
  Json operator()(const Report& report) const {
    Json object = Json::object();
    for (const NamedValue& field : report) object[field.name] = std::visit(*this, field.value);
    return object;
  }
  Json operator()(const std::vector<Report>& reports) const {
    Json array = Json::array();
    for (const Report& report : reports) array.push_back((*this)(report));
    return array;
  }
  Json operator()(const auto& scalar) const { return scalar; }
};

// By default, `dump` throws on bytes that are not UTF-8.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const Report& report) { return dump(JsonOf{}(report), 2) + "\n"; }

std::string to_lines(const Report& report) {
  std::string lines;
  for (const NamedValue& field : report) {
    const Json json = std::visit(JsonOf{}, field.value);
    const std::string text = dump(json, -1);
    lines += field.name + ": " + (json.is_string() ? text.substr(1, text.size() - 2) : text) + "\n";
  }
  return lines;
}

}  // namespace halftree::jobs
