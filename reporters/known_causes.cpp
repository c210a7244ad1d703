#include "reporters/known_causes.h"

#include <algorithm>
#include "harness/base/regex.h"

namespace ikbench::reporters {
namespace {

/// Each is followed by what the back ends said, in brackets.
constexpr std::string_view kNoGpu[] = {"no GPU was found (", "no GPU (", "no device ("};

constexpr std::string_view kGetAGpu =
    "install the GPU's driver, or run this on a machine with a GPU. A container must be given one, "
    "as by `docker run --gpus all`. `ikbench doctor` shows what this machine has";
constexpr std::string_view kMendDriver =
    "the GPU's driver is installed and does not start. `ikbench doctor` says more; after an "
    "upgrade of the driver, reboot";

struct KnownCause {
  std::string_view start;
  std::string_view next_step;
};

constexpr KnownCause kKnownCauses[] = {
    {"cuInit failed", kMendDriver},
    {"hipInit failed", kMendDriver},
    {"hipGetDeviceCount failed", kMendDriver},
    {"clGetPlatformIDs failed", kMendDriver},
    {"cannot reach the server", "start the server, or set `url` to the address where it listens"},
    {"cannot run '", "install or build that program, or correct its name in the suite"},
    {"cannot use the folder ", "make or mount that folder, or set `path` to another"},
    {"cannot open ", "correct that path. A relative one in a suite starts from the suite's folder"},
};

const KnownCause* known_cause(std::string_view reason) {
  for (const KnownCause& known : kKnownCauses) {
    if (reason.starts_with(known.start)) return &known;
  }
  return nullptr;
}

/// A driver fails in the same way whether or not it was first asked for its devices.
std::string_view without_discovery(std::string_view reason) {
  static const Regex lead("^discovering `.*?`: ");
  const auto found = lead.search(reason);
  const std::string_view rest = reason.substr(found ? found->front().size() : 0);
  // A crash or a time-out says too little without it.
  return known_cause(rest) != nullptr ? rest : reason;
}

}  // namespace

bool says_no_gpu(std::string_view reason) {
  return std::ranges::any_of(kNoGpu, [&](auto start) { return reason.starts_with(start); });
}

std::string cause_key(std::string_view reason) {
  if (says_no_gpu(reason)) return std::string(kNoGpu[0]);
  // libcurl says how long it tried: "Failed to connect to host port 80 after 2 ms: …".
  if (reason.starts_with("cannot reach the server"))
    reason = reason.substr(0, reason.find(" after "));
  return std::string(without_discovery(reason));
}

std::string cause_text(std::string_view reason) {
  if (!says_no_gpu(reason)) return std::string(without_discovery(reason));
  return std::string(kNoGpu[0]).append(reason.substr(reason.find('(') + 1));
}

std::string_view next_step_for(std::string_view reason) {
  if (says_no_gpu(reason)) return kGetAGpu;
  const KnownCause* known = known_cause(without_discovery(reason));
  return known != nullptr ? known->next_step : std::string_view();
}

}  // namespace ikbench::reporters
