#include "formats/json_stream.h"

#include <istream>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/gzip_chunk_reader.h"
#include "support/error.h"

namespace cutune {
namespace {

using Json = nlohmann::json;

/// Parsing is ten times slower than checking, and parsed data uses memory. So after this many
/// bytes, the whole file is checked before parsing continues.
constexpr std::size_t bytes_before_looking_ahead = 1 << 20;

class ParserInput : public std::streambuf {
 public:
  ParserInput(const std::filesystem::path& file, const JsonListener& listener)
      : file_(file), listener_(listener), text_(file) {}

  /// Whether the parser has tried to read past the end of the input.
  bool ran_out() const { return ran_out_; }

 private:
  int_type underflow() override {
    if (text_.bytes_read() >= bytes_before_looking_ahead && !std::exchange(has_looked_ahead_, true))
      look_ahead();
    const std::span<char> piece = text_.read_chunk();
    ran_out_ = piece.empty();
    setg(piece.data(), piece.data(), piece.data() + piece.size());
    return ran_out_ ? traits_type::eof() : traits_type::to_int_type(piece[0]);
  }

  void look_ahead() const {
    GzipChunkReader reader(file_, JsonLimits(listener_.is_report()));
    while (!reader.read_chunk().empty()) {
    }
  }

  const std::filesystem::path& file_;
  const JsonListener& listener_;
  GzipChunkReader text_;
  bool has_looked_ahead_ = false;
  bool ran_out_ = false;
};

/// The handler of nlohmann's SAX parser.
class Walker {
 public:
  Walker(const ParserInput& input, JsonListener& listener) : input_(input), listener_(listener) {}

  bool null() { return deliver({std::numeric_limits<double>::quiet_NaN()}); }
  bool boolean(bool truth) { return deliver({truth}); }
  bool number_integer(std::int64_t number) { return deliver({number}); }
  bool number_unsigned(std::uint64_t number) {
    return std::in_range<std::int64_t>(number) ? deliver({static_cast<std::int64_t>(number)})
                                               : deliver({static_cast<double>(number)});
  }
  bool number_float(double number, const std::string& /*text*/) { return deliver({number}); }
  bool string(const std::string& text) { return deliver({text}); }
  static bool binary(const Json::binary_t& /*bytes*/) { return true; }

  bool start_object(std::size_t /*size*/) { return descend(""); }
  bool key(const std::string& name) {
    path_.back() = name;
    return true;
  }
  bool end_object() {
    path_.pop_back();
    if (lists_.empty()) listener_.on_object_end(path_);
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    if (!lists_.empty() || listener_.needs_subtree(path_)) lists_.emplace_back();
    return descend("[]");
  }
  bool end_array() {
    path_.pop_back();
    if (lists_.empty()) return true;
    Value list{std::move(lists_.back())};
    lists_.pop_back();
    return deliver(std::move(list));
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) const {
    if (input_.ran_out()) return false;
    throw InputError("It is not valid JSON at byte {}.", position);
  }

 private:
  bool descend(const char* key) {
    path_.emplace_back(key);
    return true;
  }

  bool deliver(Value value) {
    if (lists_.empty()) {
      listener_.on_value(path_, std::move(value));
    } else {
      lists_.back().push_back(std::move(value));
    }
    return true;
  }

  const ParserInput& input_;
  JsonListener& listener_;
  std::vector<std::string> path_;
  std::vector<Value::List> lists_;  ///< The open arrays within a `needs_subtree` array.
};

}  // namespace

void stream_json(ResultsFile& file, JsonListener& listener) {
  ParserInput input(file.on_disk(), listener);
  std::istream stream(&input);
  Walker walker(input, listener);
  if (!Json::sax_parse(stream, &walker) && !listener.may_end_early())
    throw InputError("It ends before its JSON is complete.");
}

}  // namespace cutune
