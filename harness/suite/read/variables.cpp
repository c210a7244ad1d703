#include "harness/suite/read/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/suite/yaml/limits.h"

namespace ikbench::suite {
namespace {

constexpr std::string_view kEnvironment = "env.";
constexpr std::string_view kPath = "path.";

struct Piece {
  std::string text;
  bool is_variable = false;
};

/// A `$` that starts neither `$$` nor `${` is itself.
std::vector<Piece> pieces_of(const Node& node) {
  std::vector<Piece> pieces(1);
  const std::string_view text = node.text;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("${")) {
      pieces.back().text += text[at];
      if (text.substr(at).starts_with("$$")) ++at;
      continue;
    }
    const std::size_t end = text.find('}', at);
    if (end == std::string_view::npos) {
      throw SuiteMistake(node, "this '${' is not closed", "write ${name}, or $$ for a dollar",
                         "${");
    }
    pieces.push_back({std::string(text.substr(at + 2, end - at - 2)), true});
    pieces.emplace_back();
    at = end;
  }
  return pieces;
}

bool needs_substitution(const Node& node) {
  return node.is_scalar() && !node.resolved && node.text.find('$') != std::string::npos;
}

NodePtr brought_in(const NodePtr& value, const Node& user) {
  Node copy = *value;
  if (!copy.used_at.source) copy.used_at = user.location;
  return std::make_shared<const Node>(std::move(copy));
}

std::string reference_to(const std::string& name) {
  return "${" + name + "}";
}

/// Ids and records keep it as it was written, since they hold nothing from the environment.
NodePtr as_absolute_path(Node value) {
  if (!value.is_scalar() || value.text.empty())
    throw SuiteMistake(value, "this is used as a path, and is none", "give one file or folder");
  value.unresolved = value.shown();
  value.text = value.location.source->folder() / value.text;
  value.resolved = true;
  return finish(std::move(value));
}

}  // namespace

std::optional<std::string> whole_variable(const Node& node) {
  if (!needs_substitution(node) || !node.text.starts_with("${")) return std::nullopt;
  if (node.text.find('}') != node.text.size() - 1) return std::nullopt;
  return node.text.substr(2, node.text.size() - 3);
}

std::set<std::string> variables_in(const Node& node) {
  std::set<std::string> names;
  for (const NodePtr& item : node.items) names.merge(variables_in(*item));
  for (const Entry& entry : node.entries) names.merge(variables_in(*entry.value));
  if (!needs_substitution(node)) return names;
  for (const Piece& piece : pieces_of(node)) {
    if (piece.is_variable)
      names.insert(piece.text.substr(piece.text.starts_with(kPath) ? kPath.size() : 0));
  }
  return names;
}

bool is_variable_name(std::string_view name) {
  // With one of these, a config's variable would look like the suite's and not set it.
  static const Regex invisible("\u00A0|\u200B|\uFEFF");
  static const Regex allowed(R"(^[-\w\x80-\xFF]+$)");
  return name != "cwd" && allowed.is_in(name) && !invisible.is_in(name);
}

void Usage::charge(std::size_t bytes, const Node& node) {
  planned_bytes += bytes;
  if (planned_bytes <= kLargestPlan) return;
  throw FinalMistake(
      node,
      fmt::format("this takes the run's cases, parameters and gates past the limit of {} MiB",
                  kLargestPlan >> 20),
      "put long values in files, narrow the gates with `where`, or split the suite");
}

Scope::Scope(const NamedNodes& variables, Usage& usage, NamedNodes names)
    : variables_(&variables), usage_(&usage), names_(std::move(names)), known_(names_) {}

Scope Scope::with_names(NamedNodes names) const {
  names.insert(names_.begin(), names_.end());
  return {*variables_, *usage_, std::move(names)};
}

NodePtr Scope::resolve(const NodePtr& node) {
  if (!node || node->resolved || node->is_null()) return node;
  charge(kBytesOfAValue + node->text.size(), *node);
  if (node->is_list()) return resolve_list(*node);
  if (node->is_map()) {
    Node copy = *node;
    for (Entry& entry : copy.entries) entry.value = resolve(entry.value);
    copy.resolved = true;
    return finish(std::move(copy));
  }
  if (!needs_substitution(*node)) return node;
  const auto name = whole_variable(*node);
  if (!name) return resolve_scalar(*node);
  const NodePtr value = look_up(*name, *node);
  spend(value->text.size() + value->items.size() * sizeof(NodePtr) +
            value->entries.size() * sizeof(Entry),
        *node);
  return brought_in(value, *node);
}

NodePtr Scope::unwrap(const NodePtr& node) {
  return node && node->is_scalar() ? resolve(node) : node;
}

NodePtr Scope::resolve_list(const Node& node) {
  Node copy = node;
  copy.items.clear();
  for (const NodePtr& item : node.items) {
    const NodePtr value = resolve(item);
    if (value->is_list() && whole_variable(*item)) {
      copy.items.insert(copy.items.end(), value->items.begin(), value->items.end());
    } else {
      copy.items.push_back(value);
    }
  }
  copy.resolved = true;
  return finish(std::move(copy));
}

NodePtr Scope::resolve_scalar(const Node& node) {
  Node result{.kind = Node::Kind::Scalar, .location = node.location, .resolved = true};
  std::string shown;
  for (const Piece& piece : pieces_of(node)) {
    if (!piece.is_variable) {
      result.text += piece.text;
      shown += piece.text;
      continue;
    }
    const NodePtr value = look_up(piece.text, node);
    if (!value->is_scalar() && value->text.empty()) {
      throw SuiteMistake(node,
                         fmt::format("'{}' is {}, which cannot be part of a longer value",
                                     piece.text, describe(*value)),
                         "let it stand alone, or make it an axis of the matrix",
                         reference_to(piece.text));
    }
    spend(value->text.size(), node);
    result.text += value->text;
    shown += value->shown();
  }
  if (shown != result.text) result.unresolved = std::move(shown);
  return finish(std::move(result));
}

void Scope::spend(std::size_t bytes, const Node& node) {
  charge(bytes, node);
  spent_ += bytes;
  if (spent_ <= kMostText) return;
  throw SuiteMistake(node,
                     fmt::format("variables expand past the limit of {} MiB", kMostText >> 20),
                     "use fewer variables inside each other");
}

NodePtr Scope::read_environment(const std::string& name, const Node& user) {
  Node value{.kind = Node::Kind::Scalar,
             .unresolved = reference_to(name),
             .location = user.location,
             .resolved = true};
  if (name == "cwd") {
    value.text = std::filesystem::current_path();
    return finish(std::move(value));
  }
  const std::string variable = name.substr(kEnvironment.size());
  const char* text = std::getenv(variable.c_str());
  if (text == nullptr) {
    throw SuiteMistake(user, fmt::format("the environment variable {} is not set", variable),
                       fmt::format("export {} before the run", variable), reference_to(name));
  }
  usage_->environment[variable] = value.text = text;
  return finish(std::move(value));
}

NodePtr Scope::look_up(const std::string& name, const Node& user) {
  if (const auto found = known_.find(name); found != known_.end()) return found->second;
  if (name == "cwd" || name.starts_with(kEnvironment)) return read_environment(name, user);
  if (name.starts_with(kPath)) return as_absolute_path(*look_up(name.substr(kPath.size()), user));
  const auto found = variables_->find(name);
  if (found == variables_->end()) {
    std::vector<std::string> names{"cwd"};
    for (const NamedNodes* table : {variables_, static_cast<const NamedNodes*>(&known_)}) {
      for (const auto& [known, value] : *table) names.push_back(known);
    }
    const auto near = nearest(name, names);
    throw SuiteMistake(
        user, fmt::format("there is no variable '{}'", shorten(name, 40)),
        near ? fmt::format("did you mean '{}'?", *near)
        : name.starts_with("service.")
            ? "only a benchmark with a `service` has ${service.port} and ${service.url}"
            : "declare it under `vars`; ${env.NAME} reads the environment, and $$ is a dollar",
        reference_to(name));
  }
  const bool circular = std::ranges::find(in_progress_, name) != in_progress_.end();
  if (circular || in_progress_.size() == kDeepestNesting) {
    throw SuiteMistake(
        user,
        circular ? fmt::format("variable '{}' depends on itself: {} -> {}", name,
                               join(in_progress_, " -> "), name)
                 : fmt::format("variables are nested past the limit of {} levels", kDeepestNesting),
        "give one of them a plain value", reference_to(name));
  }
  usage_->variables.insert(name);
  in_progress_.push_back(name);
  try {
    const NodePtr value = resolve(found->second);
    in_progress_.pop_back();
    if (value->is_scalar() && !value->unresolved) usage_->values.emplace(name, value->text);
    return known_[name] = value;
  } catch (...) {
    in_progress_.pop_back();
    throw;
  }
}

std::set<std::string> Scope::axes_in(const NodePtr& node, const std::set<std::string>& axes) const {
  std::set<std::string> found;
  std::set<std::string> followed;
  std::vector<const Node*> waiting{node.get()};
  while (!waiting.empty()) {
    const Node& next = *waiting.back();
    waiting.pop_back();
    for (const NodePtr& item : next.items) waiting.push_back(item.get());
    for (const Entry& entry : next.entries) waiting.push_back(entry.value.get());
    if (!needs_substitution(next)) continue;
    for (const Piece& piece : pieces_of(next)) {
      if (!piece.is_variable || !followed.insert(piece.text).second) continue;
      if (axes.contains(piece.text)) {
        found.insert(piece.text);
      } else if (const auto variable = variables_->find(piece.text);
                 variable != variables_->end()) {
        waiting.push_back(variable->second.get());
      }
    }
  }
  return found;
}

}  // namespace ikbench::suite
