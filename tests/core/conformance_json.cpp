#include "conformance_json.hpp"

#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace gyre::conformance {
namespace {

class Parser {
 public:
  explicit Parser(const char* text) : next_(text) {}

  Json whole() {
    Json json = value();
    if (*next_ != '\0') refuse();
    return json;
  }

 private:
  [[noreturn]] void refuse() const { throw std::runtime_error(std::string("bad JSON at: ") + next_); }

  bool accept(const char* token) {
    const size_t length = std::strlen(token);
    if (std::strncmp(next_, token, length) != 0) return false;
    next_ += length;
    return true;
  }

  void expect(const char* token) {
    if (!accept(token)) refuse();
  }

  std::string restOfString() {
    const char* begin = next_;
    next_ += std::strcspn(next_, "\"\\");
    std::string text(begin, next_);
    expect("\"");
    return text;
  }

  Json restOfCollection(Json::Kind kind, const char* closing) {
    Json json{kind};
    while (!accept(closing)) {
      if (!json.items.empty()) expect(",");
      if (kind == Json::Kind::object) {
        expect("\"");
        json.keys.push_back(restOfString());
        expect(":");
      }
      json.items.push_back(value());
    }
    return json;
  }

  Json value() {
    if (accept("null")) return {};
    if (accept("true")) return {Json::Kind::boolean, 1};
    if (accept("false")) return {Json::Kind::boolean, 0};
    if (accept("\"")) return {Json::Kind::text, 0, restOfString()};
    if (accept("[")) return restOfCollection(Json::Kind::list, "]");
    if (accept("{")) return restOfCollection(Json::Kind::object, "}");
    char* end = nullptr;
    const double number = std::strtod(next_, &end);
    if (end == next_) refuse();
    next_ = end;
    return {Json::Kind::number, number};
  }

  const char* next_;
};

}  // namespace

const Json& Json::operator[](std::string_view key) const {
  static const Json null;
  for (size_t index = 0; index < keys.size(); ++index) {
    if (keys[index] == key) return items[index];
  }
  return null;
}

Json parseJson(const std::string& text) { return Parser(text.c_str()).whole(); }

}  // namespace gyre::conformance
