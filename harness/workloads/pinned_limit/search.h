#pragma once

#include <cstdint>
#include <functional>

namespace ikbench::pinned_limit {

/// The largest size up to `cap` for which `fits` holds. It doubles from 128 MiB until one fails
/// and then bisects, so an answer below `cap` is low by less than 32 MiB.
std::uint64_t largest_that_fits(std::uint64_t cap, const std::function<bool(std::uint64_t)>& fits);

}  // namespace ikbench::pinned_limit
