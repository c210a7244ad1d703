#pragma once

namespace ikbench::cli {

const char* version();

}  // namespace ikbench::cli
