#include "harness/suite/read/documents.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <system_error>

#include "harness/base/text.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/scalar.h"
#include "harness/suite/yaml/limits.h"
#include "harness/suite/yaml/reader.h"

namespace ikbench::suite {
namespace {

namespace fs = std::filesystem;

void define_all(NamedNodes& variables, const NamedNodes& later) {
  for (const auto& [name, value] : later) variables[name] = value;
}

std::vector<NodePtr> list_of_maps(const NodePtr& node, std::string_view key,
                                  Diagnostics& diagnostics) {
  if (!node || node->is_null()) return {};
  if (!node->is_list()) {
    diagnostics.error({*node, fmt::format("`{}` must be a list, but is {}", key, describe(*node)),
                       "start each item with '- name: …'"});
  }
  std::vector<NodePtr> maps;
  for (const NodePtr& item : node->items) {
    if (item->is_map()) {
      maps.push_back(item);
    } else {
      diagnostics.error(
          {*item, fmt::format("an item of `{}` must be a map, but is {}", key, describe(*item)),
           "start it with '- name: …'"});
    }
  }
  return maps;
}

/// Gathers a file and what it includes into one Document.
class Gatherer {
 public:
  Gatherer(const NamedNodes& overrides, Usage& usage, Diagnostics& diagnostics)
      : overrides_(overrides), usage_(usage), diagnostics_(diagnostics) {}

  /// Gives the file's root, or nullptr if it cannot be read or has been already.
  NodePtr add(const fs::path& path) {
    NodePtr root;
    need([&] { root = open(path, {}); });
    if (root) gather(root, path);
    return root;
  }

  const std::map<std::string, std::string>* texts = nullptr;
  Document document;
  /// Every file, and its variables, could be read.
  bool complete = true;

 private:
  struct Includer {
    fs::path identity;
    NamedNodes variables;
  };

  template <typename Step>
  void need(const Step& step) {
    complete = diagnostics_.attempt(step) && complete;
  }

  static fs::path identity_of(const fs::path& path) {
    std::error_code error;
    const fs::path identity = fs::canonical(path, error);
    return error ? path : identity;
  }

  NodePtr open(const fs::path& path, const Location& named_at) {
    const fs::path identity = identity_of(path);
    if (std::ranges::find(chain_, identity, &Includer::identity) != chain_.end()) {
      throw SuiteMistake(named_at, fmt::format("{} includes itself", path.string()),
                         "remove this include");
    }
    if (chain_.size() > kDeepestIncludes) {
      throw SuiteMistake(
          named_at,
          fmt::format("includes are nested past the limit of {} levels", kDeepestIncludes),
          "include the files side by side");
    }
    if (!seen_.insert(identity).second) return nullptr;
    NodePtr root;
    try {
      root =
          read_yaml(texts != nullptr && texts->contains(path)
                        ? std::make_shared<const Source>(path, fs::current_path(), texts->at(path))
                        : read_source(path));
    } catch (const std::system_error& error) {
      throw SuiteMistake(named_at, error.what(),
                         named_at.source ? "give a path relative to this file" : "");
    }
    if (!root->is_map()) {
      throw SuiteMistake(
          *root, fmt::format("a suite or config is a map, but this file holds {}", describe(*root)),
          "start it with a key such as `benchmarks:` or `vars:`");
    }
    return root;
  }

  NamedNodes variables_of(const Node& root) {
    NamedNodes variables;
    need([&] {
      const NodePtr written = root.find("vars");
      for (const auto& [key, value] : as_entries(written, "`vars`", "{floor: 65%}")) {
        if (!is_variable_name(key->text)) {
          diagnostics_.error(
              {*key, fmt::format("a variable cannot be called '{}'", shorten(key->text, 40)),
               "use letters, digits, '_' and '-', and only plain spaces, with one after the colon; "
               "`cwd` is taken"});
        }
        variables[key->text] = value;
      }
    });
    return variables;
  }

  void check_heading(const Node& root) {
    check_keys(root, kTopLevelKeys, "a suite", diagnostics_);
    diagnostics_.attempt([&] {
      if (const NodePtr description = root.find("description"))
        as_text(*description, "description");
      if (const NodePtr version = root.find("version"); version && version->text != "1") {
        throw SuiteMistake(*version, "this version of ikbench reads suites of version 1",
                           "write 1, or get a newer ikbench");
      }
    });
  }

  /// The variables that are known by now, the winning ones first.
  std::vector<const NamedNodes*> layers() const {
    std::vector<const NamedNodes*> layers{&overrides_};
    for (const Includer& file : chain_) layers.push_back(&file.variables);
    layers.push_back(&document.variables);
    return layers;
  }

  /// Those that `node` leads to, since each of many includes would otherwise copy them all. If
  /// one has no value it does give all, for the message to choose from.
  NamedNodes variables_for(const Node& node) const {
    const std::vector<const NamedNodes*> tables = layers();
    NamedNodes known;
    for (std::set<std::string> waiting = variables_in(node); !waiting.empty();) {
      const std::string name = std::move(waiting.extract(waiting.begin()).value());
      if (known.contains(name) || !is_variable_name(name)) continue;
      const auto table = std::ranges::find_if(
          tables, [&](const NamedNodes* each) { return each->contains(name); });
      if (table == tables.end()) {
        for (const NamedNodes* each : tables) known.insert(each->begin(), each->end());
        break;
      }
      waiting.merge(variables_in(*(known[name] = (*table)->at(name))));
    }
    std::erase_if(known, [](const auto& variable) { return variable.second->is_null(); });
    return known;
  }

  /// An include's path may use whatever variables are known by then.
  std::vector<NodePtr> includes_of(const Node& root) {
    const NodePtr includes = root.find("include");
    if (!includes) return {};
    const NamedNodes known = variables_for(*includes);
    return as_items(Scope(known, usage_).resolve(includes));
  }

  /// Gives the defaults that the file hands to its includer: its own, if it has no benchmarks.
  std::vector<NodePtr> gather(const NodePtr& root, const fs::path& path) {
    check_heading(*root);
    const std::size_t first_benchmark = document.benchmarks.size();
    chain_.push_back({identity_of(path), variables_of(*root)});
    std::vector<NodePtr> includes;
    need([&] { includes = includes_of(*root); });
    std::vector<const std::vector<NodePtr>*> handed;
    for (const NodePtr& include : includes) {
      need([&] {
        as_name(*include, "include");
        const SourcePtr& holder = include->location.source;
        const fs::path folder =
            holder == root->location.source ? path.parent_path() : holder->folder();
        const fs::path included = folder / include->text;
        if (const NodePtr other = open(included, include->location)) {
          handed_[identity_of(included)] = gather(other, included);
        }
        handed.push_back(&handed_[identity_of(included)]);
        usage_.charge(handed.back()->size() * sizeof(NodePtr), *include);
      });
    }
    define_all(document.variables, chain_.back().variables);
    chain_.pop_back();

    std::vector<NodePtr> defaults;
    if (const NodePtr own = defaults_of(*root)) defaults.push_back(own);
    std::set<NodePtr> taken;
    for (auto file = handed.rbegin(); file != handed.rend(); ++file) {
      for (const NodePtr& each : **file) {
        if (taken.insert(each).second) defaults.push_back(each);
      }
    }
    for (const NodePtr& node : list_of_maps(root->find("benchmarks"), "benchmarks", diagnostics_)) {
      document.benchmarks.push_back({node});
    }
    for (std::size_t i = first_benchmark; i < document.benchmarks.size(); ++i) {
      need([&] { usage_.charge(defaults.size() * kBytesOfAValue, *document.benchmarks[i].node); });
      auto& applying = document.benchmarks[i].defaults;
      applying.insert(applying.end(), defaults.begin(), defaults.end());
    }
    if (const NodePtr build = root->find("build")) document.builds.push_back(build);
    const std::vector<NodePtr> gates = list_of_maps(root->find("gates"), "gates", diagnostics_);
    document.gates.insert(document.gates.end(), gates.begin(), gates.end());
    if (document.benchmarks.size() > first_benchmark) defaults.clear();
    return defaults;
  }

  NodePtr defaults_of(const Node& root) {
    NodePtr defaults = root.find("defaults");
    if (!diagnostics_.attempt([&] { as_entries(defaults, "`defaults`", "{samples: 11}"); }) ||
        !defaults) {
      return nullptr;
    }
    check_keys(*defaults, kBenchmarkKeys, "`defaults`", diagnostics_);
    if (const Entry* name = defaults->entry("name")) {
      diagnostics_.error({*name->key, "benchmarks cannot share a name", "name each benchmark"});
    }
    return defaults;
  }

  const NamedNodes& overrides_;
  Usage& usage_;
  Diagnostics& diagnostics_;
  std::vector<Includer> chain_;
  std::set<fs::path> seen_;
  std::map<fs::path, std::vector<NodePtr>> handed_;
};

NamedNodes read_assignments(const Request& request, Diagnostics& diagnostics) {
  NamedNodes variables;
  for (const std::string& assignment : request.assignments) {
    diagnostics.attempt([&] {
      const std::size_t equals = assignment.find('=');
      const std::string name = assignment.substr(0, equals);
      if (equals == std::string::npos || !is_variable_name(name)) {
        throw SuiteMistake(Location(), fmt::format("--set {} is not name=value", shorten(name, 40)),
                           "write it as in --set size=1GiB");
      }
      variables[name] = read_typed_value(std::make_shared<const Source>(
          "--set " + name, fs::current_path(), assignment.substr(equals + 1)));
    });
  }
  return variables;
}

Document read_configs(const Request& request, const NamedNodes& assigned, Usage& usage,
                      Diagnostics& diagnostics) {
  Gatherer gatherer(assigned, usage, diagnostics);
  for (const std::string& path : request.configs) {
    const NodePtr root = gatherer.add(path);
    if (const Entry* defaults = root ? root->entry("defaults") : nullptr) {
      diagnostics.error({*defaults->key, "a config holds `vars` and `gates`, not `defaults`",
                         "set a variable that the suite uses"});
    }
  }
  if (!gatherer.document.builds.empty()) {
    diagnostics.error({*gatherer.document.builds.front(),
                       "a config holds `vars` and `gates`, not `build`", "move it to the suite"});
  }
  if (!gatherer.document.benchmarks.empty()) {
    diagnostics.error({*gatherer.document.benchmarks.front().node,
                       "a config holds `vars` and `gates`, not benchmarks",
                       "give this file as a suite, without --config"});
  }
  return std::move(gatherer.document);
}

void require_values(const Document& document, Diagnostics& diagnostics) {
  for (const auto& [name, value] : document.variables) {
    if (!value->is_null()) continue;
    diagnostics.error({*value, fmt::format("variable '{}' must be set", name),
                       fmt::format("add --set {}=VALUE, or a --config that sets it", name)});
  }
}

}  // namespace

std::string name_in(const std::string& path) {
  Usage usage;
  Diagnostics ignored;
  const NamedNodes no_overrides;
  Gatherer gatherer(no_overrides, usage, ignored);
  std::string name = fs::path(path).stem();
  try {
    const NodePtr root = gatherer.add(path);
    if (!root) return name;
    ignored.attempt([&] {
      const NodePtr own = Scope(gatherer.document.variables, usage).resolve(root->find("name"));
      if (own) name = as_name(*own, "name");
    });
  } catch (const EnoughMistakes&) {
    return name;
  }
  return name;
}

Documents read_documents(const Request& request, Usage& usage, Diagnostics& diagnostics) {
  const NamedNodes assigned = read_assignments(request, diagnostics);
  Documents documents{.configs = read_configs(request, assigned, usage, diagnostics)};
  documents.complete = !diagnostics.any_errors();
  NamedNodes overrides = documents.configs.variables;
  define_all(overrides, assigned);

  NamedNodes declared = documents.configs.variables;
  for (const std::string& path : request.suites) {
    Gatherer gatherer(overrides, usage, diagnostics);
    gatherer.texts = &request.texts;
    const NodePtr root = gatherer.add(path);
    documents.complete = documents.complete && gatherer.complete;
    if (!root) continue;
    Document& suite = documents.suites.emplace_back(std::move(gatherer.document));
    define_all(declared, suite.variables);
    define_all(suite.variables, overrides);
    if (documents.complete) {
      documents.complete = diagnostics.attempt([&] { require_values(suite, diagnostics); });
    }
    suite.name = fs::path(path).stem();
    if (!documents.complete) continue;
    diagnostics.attempt([&] {
      const NodePtr name = Scope(suite.variables, usage).resolve(root->find("name"));
      if (name) suite.name = as_name(*name, "name");
    });
    if (suite.benchmarks.empty() && !diagnostics.any_errors()) {
      diagnostics.error({*root, "this suite has no benchmarks",
                         "add `benchmarks`, or give the file with --config"});
    }
  }
  for (const auto& [name, value] : assigned) {
    if (!declared.contains(name)) documents.undeclared[name] = value;
  }
  documents.configs.variables = std::move(declared);
  define_all(documents.configs.variables, overrides);
  return documents;
}

}  // namespace ikbench::suite
