#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace ikbench::cli {

/// Opens any standard stream that is closed, so that no file takes its number, and undoes what a
/// parent may have done to the signals that we rely on.
void prepare_standard_streams();

/// The width, if `fd` is a terminal that can redraw a line.
std::optional<std::size_t> terminal_width(int fd);
/// On such a terminal, unless NO_COLOR is set.
bool wants_colour(int fd);

/// Throws std::system_error, unless the reader has simply gone, as `head` does.
void print_output(std::string_view text);
/// Never fails: there would be nowhere to say so.
void print_error(std::string_view text);

}  // namespace ikbench::cli
