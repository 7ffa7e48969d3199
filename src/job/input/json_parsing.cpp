#include "job/input/json_parsing.h"

#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "support/error.h"

namespace cutune {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t max_nesting_depth = 32;
constexpr std::size_t max_keys = 1000;

std::size_t count_tokens(std::string_view text) {
  std::size_t count = 0;
  bool in_word = false;
  for (const unsigned char letter : text) {
    const bool is_of_word = std::isalnum(letter) || letter == '_' || letter == '.' || letter > 0x7f;
    count += is_of_word ? !in_word : !std::isspace(letter);
    in_word = is_of_word;
  }
  return count;
}

enum class Delivery { whole, by_item };

/// The handler of nlohmann's SAX parser, whose own builder has no limits and drops duplicate keys.
class Builder {
 public:
  Builder(const std::string& file, const JsonBounds& bounds, Delivery delivery,
          const std::function<bool(Json)>& deliver)
      : file_(file), bounds_(bounds), delivery_(delivery), deliver_(deliver) {}

  [[gnu::flatten]] void parse(const std::string& text) {
    if (text.find('\0') != text.npos)
      throw InputError("{} is not UTF-8 text; save it as that", file_);
    Json::sax_parse(text, this, Json::input_format_t::json, true, true);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool truth) { return add(truth); }
  bool number_integer(std::int64_t number) { return add(number); }
  bool number_unsigned(std::uint64_t number) { return add(number); }
  bool number_float(double number, const std::string& text) {
    // A variable of 1e6 is an int and one of 1000000.0 a float, so the spelling is kept.
    const bool is_integer_with_exponent =
        number == std::trunc(number) && text.find_first_of("eE") != text.npos;
    return bounds_.has_expressions && is_integer_with_exponent ? add(text) : add(number);
  }
  static bool binary(const Json::binary_t& /*bytes*/) { return true; }

  bool string(const std::string& text) {
    if (bounds_.has_expressions) values_ += std::max<std::size_t>(count_tokens(text), 1) - 1;
    return add(text);
  }

  bool start_array(std::size_t /*size*/) { return open(true); }
  bool end_array() {
    if (is_in_delivered_list()) return true;
    Json::array_t list = std::move(open_.back().values);
    open_.pop_back();
    return add(std::move(list));
  }

  bool start_object(std::size_t /*size*/) { return open(false); }
  bool key(const std::string& name) {
    Container& object = open_.back();
    if (!object.seen.insert(name).second)
      throw InputError("{} has the key \"{}\" twice", file_, name.substr(0, max_quote_length));
    if (object.seen.size() > max_keys)
      throw InputError("{} has an object with more than {} keys", file_, max_keys);
    object.keys.push_back(name);
    return true;
  }
  bool end_object() {
    // Built only now, since a growing object copies all its members.
    Container& parts = open_.back();
    Json::object_t object;
    object.reserve(parts.keys.size());
    for (std::size_t i = 0; i < parts.keys.size(); ++i)
      object.emplace_back(std::move(parts.keys[i]), std::move(parts.values[i]));
    open_.pop_back();
    return add(std::move(object));
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) const {
    const std::string_view message = error.what();
    throw InputError("{} is not JSON: {}", file_,
                     message.substr(message.find("] ") + 2, max_quote_length));
  }

 private:
  struct Container {
    bool is_list = false;
    Json::array_t values;
    std::vector<std::string> keys;
    std::set<std::string> seen;
  };

  bool is_in_delivered_list() const {
    return delivery_ == Delivery::by_item && open_.size() == 1 && open_.front().is_list;
  }

  bool open(bool is_list) {
    if (open_.size() == max_nesting_depth)
      throw InputError("{} nests deeper than the limit of {}", file_, max_nesting_depth);
    open_.push_back({.is_list = is_list});
    return true;
  }

  template <typename Content>
  bool add(Content&& content) {
    if (++values_ > bounds_.values) {
      throw InputError("{} has {}more than {} values{}", file_,
                       delivery_ == Delivery::by_item ? "an entry with " : "", bounds_.values,
                       bounds_.has_expressions ? ", counting each word and sign in a string" : "");
    }
    if (open_.empty() || is_in_delivered_list()) {
      values_ = 0;
      return deliver_(Json(std::forward<Content>(content)));
    }
    open_.back().values.emplace_back(std::forward<Content>(content));
    return true;
  }

  const std::string& file_;
  const JsonBounds& bounds_;
  Delivery delivery_;
  const std::function<bool(Json)>& deliver_;
  std::vector<Container> open_;
  std::size_t values_ = 0;
};

}  // namespace

Json parse_json(const std::string& text, const std::string& file, const JsonBounds& bounds) {
  Json root;
  Builder(file, bounds, Delivery::whole, [&](Json whole) {
    root = std::move(whole);
    return true;
  }).parse(text);
  return root;
}

void parse_json_items(const std::string& text, const std::string& file, const JsonBounds& bounds,
                      const std::function<bool(Json)>& wants_more) {
  Builder(file, bounds, Delivery::by_item, wants_more).parse(text);
}

}  // namespace cutune
