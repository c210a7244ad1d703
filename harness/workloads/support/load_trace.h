#pragma once

#include <string>
#include <vector>

#include "harness/os/process/launcher.h"

namespace ikbench::process {

/// Runs the program once more, with glibc's loader and Python set to say what they load, and gives
/// the paths of those libraries and modules, in the order of loading. It sees the program's
/// children too, unless their stderr goes elsewhere. How the program ends does not matter.
std::vector<std::string> trace_loads(Launcher& launcher, Program program);

}  // namespace ikbench::process
