#pragma once

namespace ikbench::app {

const char* version();

}  // namespace ikbench::app
