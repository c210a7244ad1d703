#include "harness/suite/yaml/reader.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "harness/base/text.h"
#include "harness/suite/yaml/decimal_commas.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/suite/yaml/hints.h"
#include "harness/suite/yaml/limits.h"

namespace ikbench::suite {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

SuiteMistake too_deep(Location location) {
  return {std::move(location),
          fmt::format("this is nested past the limit of {} levels", kDeepestNesting), "flatten it"};
}

/// yaml-cpp queues a token for each bracket of a run before it reports any, so a file of them
/// would take gigabytes.
void refuse_bracket_flood(const SourcePtr& source) {
  const std::string_view text = source->text();
  std::size_t run = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') {
      if (++run > 16 * kDeepestNesting) throw too_deep({source, at});
    } else if (text[at] != ' ') {
      run = 0;
    }
  }
}

/// Builds the tree from yaml-cpp's events, and refuses what yaml-cpp would let pass.
class Builder final : public YAML::EventHandler {
 public:
  explicit Builder(SourcePtr source) : source_(std::move(source)), text_(source_->text()) {}

  NodePtr read() {
    std::istringstream stream{std::string(text_)};
    try {
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) continue;
    } catch (const YAML::Exception& error) {
      const bool in_brackets = !open_.empty() && open_.back().flow;
      throw explain_syntax_error(
          source_, good_, offset_of(error.mark),
          in_brackets ? std::optional(open_.back().node.location.offset) : std::nullopt, error.msg);
    }
    return root_ ? root_ : finish({.location = {source_}});
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (!root_) return;
    const std::size_t at = offset_of(mark);
    if (text_.substr(at).starts_with("---")) {
      throw SuiteMistake({source_, at, 3}, "a second document starts here",
                         "keep one suite a file, and join files with `include`");
    }
    if (auto mistake = tab_indentation(source_, at)) throw SuiteMistake(*mistake);
    throw SuiteMistake({source_, at}, "this stands after the end of the document",
                       "remove it, or move it inside the top-level map");
  }

  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const std::size_t at = skip_properties(text_, offset_of(mark));
    const std::string_view word = text_.substr(at, text_.find_first_of(" \t\n,]}:", at) - at);
    const bool next_key = expects_value() && text_.substr(at + word.size()).starts_with(':');
    Node node{.location = {source_, at}};
    if (word == "~" || (to_lower(word) == "null" && !next_key)) {
      node.text = word;
      node.location.length = word.size();
    } else if (expects_value()) {
      node.location = open_.back().key->location;
    } else if (!open_.empty() && open_.back().flow) {
      throw SuiteMistake(node.location, "there is nothing before this comma or colon",
                         "remove it, or write the missing item");
    } else if (const std::size_t dash = text_.substr(0, at).rfind('-');
               !open_.empty() && open_.back().node.is_list() && dash != kNowhere) {
      node.location.offset = dash;
    }
    add(finish(std::move(node)), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw SuiteMistake({source_, offset_of(mark)}, "this alias is inside the value that it names",
                         "a value cannot hold itself: remove the alias");
    }
    add(found->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const std::size_t at = begin_node(mark, tag);
    const std::size_t end = end_of_scalar(at, value);
    good_ = end;
    if (find_invalid_utf8(value) || value.find('\0') != kNowhere) {
      throw SuiteMistake({source_, at, end - at}, "an escape here does not give a usable character",
                         "write the character itself");
    }
    add(finish({.kind = Node::Kind::Scalar, .text = value, .location = {source_, at, end - at}}),
        anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Node::Kind::List, begin_node(mark, tag), anchor, style);
  }

  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Node::Kind::Map, begin_node(mark, tag), anchor, style);
  }

  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    bool flow = false;
    NodePtr key;  ///< Waiting for its value.
    std::map<std::string, NodePtr> keys;
    std::vector<NodePtr> merged;
  };

  std::size_t offset_of(const YAML::Mark& mark) const {
    return mark.pos < 0 ? text_.size() : std::min(static_cast<std::size_t>(mark.pos), text_.size());
  }

  bool expects_value() const { return !open_.empty() && open_.back().key; }

  std::size_t begin_node(const YAML::Mark& mark, const std::string& tag) {
    const std::size_t at = skip_properties(text_, offset_of(mark));
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      throw SuiteMistake({source_, offset_of(mark), tag.size()},
                         fmt::format("the tag '{}' means nothing here", shorten(tag, 30)),
                         "remove it, or quote text that starts with !");
    }
    if (open_.empty() || !open_.back().flow) {
      if (auto mistake = tab_indentation(source_, at);
          mistake && (at == text_.size() || text_[at] != '{'))
        throw SuiteMistake(*mistake);
    }
    return at;
  }

  std::size_t end_of_scalar(std::size_t at, const std::string& value) const {
    const std::string_view rest = text_.substr(at);
    if (rest.starts_with('"') || rest.starts_with('\'')) return end_of_quoted(at);
    if (rest.starts_with(value)) {
      if (value.ends_with('$') && rest.substr(value.size()).starts_with('{')) {
        throw unquoted_variable(source_, at + value.size() - 1);
      }
      return at + value.size();
    }
    // It was folded from several lines: match it character by character, skipping white space.
    std::size_t end = rest.starts_with('|') || rest.starts_with('>') ? text_.find('\n', at) : at;
    for (const char c : value) {
      if (c == ' ' || c == '\n' || c == '\t') continue;
      end = text_.find(c, end);
      if (end == kNowhere) return text_.size();
      ++end;
    }
    return std::min(end, text_.size());
  }

  /// A quoted value may run over several lines only if they are indented past its parent.
  std::size_t end_of_quoted(std::size_t at) const {
    const std::optional<std::size_t> end = find_closing_quote(text_, at);
    if (!end) throw unclosed_quote(source_, at);
    const auto block =
        std::find_if(open_.rbegin(), open_.rend(), [](const Open& each) { return !each.flow; });
    if (block == open_.rend()) return *end;
    const std::size_t parent = block->node.location.offset;
    const std::size_t parent_indent = parent - source_->line_start(parent);
    const std::string_view quoted = text_.substr(at, *end - at);
    for (std::size_t line = quoted.find('\n'); line != kNowhere;
         line = quoted.find('\n', line + 1)) {
      const std::size_t content = quoted.find_first_not_of(' ', line + 1);
      if (quoted[content] != '\n' && content - line - 1 <= parent_indent) {
        throw unclosed_quote(source_, at);
      }
    }
    return *end;
  }

  void open(Node::Kind kind, std::size_t at, YAML::anchor_t anchor,
            YAML::EmitterStyle::value style) {
    if (open_.size() == kDeepestNesting) throw too_deep({source_, at});
    open_.push_back({.node = {.kind = kind, .location = {source_, at}},
                     .anchor = anchor,
                     .flow = style == YAML::EmitterStyle::Flow});
  }

  /// A map's own keys win over merged ones, and an earlier merged map over a later one.
  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (done.flow) refuse_decimal_commas(done.node);
    std::vector<Entry> inherited;
    for (const NodePtr& map : done.merged) {
      for (const Entry& entry : map->entries) {
        if (done.keys.emplace(entry.key->text, entry.key).second) inherited.push_back(entry);
      }
    }
    done.node.entries.insert(done.node.entries.begin(), inherited.begin(), inherited.end());
    add(finish(std::move(done.node)), done.anchor, true);
  }

  void add(NodePtr node, YAML::anchor_t anchor, bool counted = false) {
    nodes_ += counted ? 1 : node->nodes;
    if (nodes_ > kMostNodes) {
      throw SuiteMistake(
          open_.empty() ? node->location : open_.back().node.location,
          fmt::format("with its aliases written out, this file is past the limit of {}",
                      count_of(kMostNodes, "node")),
          "use fewer aliases inside each other");
    }
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.is_list()) {
      parent.node.items.push_back(std::move(node));
    } else if (!parent.key) {
      take_key(parent, std::move(node));
    } else if (const NodePtr key = std::exchange(parent.key, nullptr); key->text == "<<") {
      merge(parent, *key, node);
    } else {
      parent.node.entries.push_back({key, std::move(node)});
    }
  }

  static void take_key(Open& parent, NodePtr key) {
    if (key->text.empty()) {
      throw SuiteMistake(*key, "a key must be a word", "write `key: value`; a variable is ${name}");
    }
    if (const auto [first, fresh] = parent.keys.emplace(key->text, key); !fresh) {
      throw SuiteMistake(
          *key,
          fmt::format("duplicate key '{}': it is also on line {}", shorten(key->text, 40),
                      first->second->location.position().line),
          key->text == "<<" ? "merge several maps with <<: [*a, *b]"
                            : "remove one, or join their values");
    }
    parent.key = std::move(key);
  }

  static void merge(Open& parent, const Node& key, const NodePtr& value) {
    parent.merged = value->is_list() ? value->items : std::vector{value};
    if (!std::ranges::all_of(parent.merged, [](const NodePtr& each) { return each->is_map(); })) {
      throw SuiteMistake(key, "only maps can be merged", "write <<: *anchor, or <<: [*a, *b]");
    }
  }

  SourcePtr source_;
  std::string_view text_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, NodePtr> anchors_;
  NodePtr root_;
  std::size_t nodes_ = 0;
  std::size_t good_ = 0;
};

}  // namespace

NodePtr read_yaml(const SourcePtr& source) {
  refuse_bracket_flood(source);
  return Builder(source).read();
}

NodePtr read_typed_value(const SourcePtr& source) {
  const std::string_view text = source->text();
  const auto in_brackets = [&](char open, char close) {
    return text.starts_with(open) && (text.ends_with(close) || text.find(close) == kNowhere);
  };
  const Location whole{source, 0, text.size()};
  if (find_invalid_utf8(text)) throw SuiteMistake(whole, "this is not UTF-8", "type it in UTF-8");
  Node node{.kind = Node::Kind::Scalar, .location = whole};
  if (in_brackets('[', ']') || in_brackets('{', '}')) node = *read_yaml(source);
  node.text = text;
  return finish(std::move(node));
}

}  // namespace ikbench::suite
