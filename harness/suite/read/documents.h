#pragma once

// Reads suites with their includes and configs, and layers their variables and defaults.

#include <string>
#include <vector>

#include "harness/suite/read/variables.h"
#include "harness/suite/suite.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/suite/yaml/node.h"

namespace ikbench::suite {

struct WrittenBenchmark {
  NodePtr node;
  /// The `defaults` maps that apply to it, nearest first.
  std::vector<NodePtr> defaults;
};

/// A file with all that it includes.
struct Document {
  std::string name;
  NamedNodes variables;
  std::vector<WrittenBenchmark> benchmarks;
  std::vector<NodePtr> gates;
  std::vector<NodePtr> builds;
};

struct Documents {
  /// Their variables include those of the configs and of --set.
  std::vector<Document> suites;
  /// The configs' gates, with every suite's variables.
  Document configs;
  /// What --set gives that no file declares. Each must turn out to be used.
  NamedNodes undeclared;
  /// Every file could be read, and every variable has a value.
  bool complete = true;
};

Documents read_documents(const Request& request, Usage& usage, Diagnostics& diagnostics);

}  // namespace ikbench::suite
