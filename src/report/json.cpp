#include "report/json.h"

#include <nlohmann/json.hpp>

namespace onnxkit::report {

struct Json::Content {
  nlohmann::ordered_json value;
};

Json::Json() : content_(std::make_shared<Content>()) {}
Json::Json(bool value) : Json() { content_->value = value; }
Json::Json(int64_t value) : Json() { content_->value = value; }
Json::Json(uint64_t value) : Json() { content_->value = value; }
Json::Json(double value) : Json() { content_->value = value; }
Json::Json(std::string_view text) : Json() { content_->value = text; }

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json result;
  auto& value = result.content_->value = nlohmann::ordered_json::object();
  for (const auto& [key, member] : members) value[std::string(key)] = member.content_->value;
  return result;
}

Json Json::array(const std::vector<Json>& items) {
  Json result;
  auto& value = result.content_->value = nlohmann::ordered_json::array();
  for (const Json& item : items) value.push_back(item.content_->value);
  return result;
}

std::string Json::dump() const {
  constexpr int kIndent = 2;
  return content_->value.dump(kIndent, ' ', /*ensure_ascii=*/true,
                              nlohmann::ordered_json::error_handler_t::replace) +
         '\n';
}

}  // namespace onnxkit::report
