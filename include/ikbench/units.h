#pragma once

#include <chrono>

namespace ikbench {

using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;

/// The units in which values are stored. Only displays scale them.
namespace unit {
inline constexpr const char* kSeconds = "s";
inline constexpr const char* kBytes = "B";
inline constexpr const char* kBandwidth = "B/s";
inline constexpr const char* kRate = "1/s";
inline constexpr const char* kRatio = "ratio";
inline constexpr const char* kCount = "count";
inline constexpr const char* kFlops = "FLOP/s";
inline constexpr const char* kWatts = "W";
inline constexpr const char* kJoules = "J";
inline constexpr const char* kCelsius = "°C";
}  // namespace unit

}  // namespace ikbench
