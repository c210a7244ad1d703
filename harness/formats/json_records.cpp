#include "harness/formats/json_records.h"

#include <stdexcept>
#include <string>

#include "harness/formats/saved_json.h"

namespace ikbench::formats {
namespace {

constexpr std::size_t kLargestRecord = 16 << 20;
constexpr int kEnd = std::char_traits<char>::eof();

class Scanner {
 public:
  Scanner(std::streambuf& file, std::size_t& record_line)
      : file_(file), record_line_(record_line) {}

  void read(const std::function<bool(const Json&)>& take) {
    int c = next_word();
    const bool is_list = c == '[';
    if (is_list) c = next_word();
    while (c == '{') {
      if (!take(parse_saved_json(read_object()))) return;
      c = next_word();
      if (is_list && c == ',') c = next_word();
    }
    if (is_list && c == kEnd) throw std::runtime_error("the file ends before its list does");
    if (is_list && c == ']') c = next_word();
    if (c != kEnd)
      throw std::runtime_error(
          "this is not a JSON object, as in {\"prompt\": \"…\"}; a table's name must end in .csv "
          "or .tsv");
  }

 private:
  int next() {
    const int c = file_.sbumpc();
    if (c == '\n' || (c == '\r' && file_.sgetc() != '\n')) ++line_;
    return c;
  }

  /// After its first byte. Joining files leaves one at the start of each.
  bool skip_byte_order_mark() { return next() == 0xBB && next() == 0xBF; }

  int next_word() {
    int c = next();
    while (c == ' ' || c == '\t' || c == '\r' || c == '\n' || (c == 0xEF && skip_byte_order_mark()))
      c = next();
    record_line_ = line_;
    return c;
  }

  /// After its opening brace.
  std::string read_object() {
    std::string text = "{";
    bool quoted = false;
    bool escaped = false;
    for (int depth = 1; depth > 0;) {
      const int c = next();
      if (c == kEnd) throw std::runtime_error("this object is never closed");
      if (quoted && c == '\n') throw std::runtime_error("a string in this object is not closed");
      if (text.size() == kLargestRecord)
        throw std::runtime_error("this object is not closed within the limit of 16 MiB");
      text += static_cast<char>(c);
      if (!quoted) depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
      if (c == '"' && !escaped) quoted = !quoted;
      escaped = quoted && !escaped && c == '\\';
    }
    return text;
  }

  std::streambuf& file_;
  std::size_t line_ = 1;
  std::size_t& record_line_;
};

}  // namespace

void read_json_records(std::streambuf& file, std::size_t& line,
                       const std::function<bool(const Json&)>& take) {
  Scanner(file, line).read(take);
}

}  // namespace ikbench::formats
