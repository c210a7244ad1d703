#pragma once

// The text of the suite that `ikbench init` writes for a model.

#include <optional>
#include <string>

namespace ikbench::scaffold {

struct ModelSuite {
  std::string name;
  /// From the suite's folder. Absent if the weights are not on this machine.
  std::optional<std::string> path;
  bool is_gguf = false;
  bool is_f32 = false;
  /// Absent if the suite starts the server.
  std::optional<std::string> url;
  std::optional<std::string> served_model;
  bool chats = true;
  std::optional<double> longest_context;
  /// 0 for the CPU.
  int devices = 0;
  bool is_remote = false;
  /// Why each is left out.
  std::optional<std::string> no_roofline;
  std::optional<std::string> no_load_time;
  double bytes_per_token = 0;
  bool fits_in_cache = false;
};

std::string write_model_suite(const ModelSuite& suite);

}  // namespace ikbench::scaffold
