# shellcheck shell=bash
# Configures and builds the CMake presets. All output goes to stderr, which leaves stdout to the
# program that is run afterwards.

# shellcheck source=ci/packages.sh
. "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

configure_preset() {
  local options=(--preset "$1" --log-level=WARNING -S "$root")
  ! command -v ccache >/dev/null || options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  # Plain `cmake -B build` chooses Make, and CMake cannot change a folder's generator.
  if [[ ($1 == release || $1 == test) && -f $root/build/Makefile ]]; then
    rm -rf "$root/build/Makefile" "$root/build/CMakeCache.txt" "$root/build/CMakeFiles"
  fi
  cmake "${options[@]}" | sed -n '/^-- /p' >&2
}

# Further arguments are for `cmake --build`.
build_preset() {
  configure_preset "$1"
  (cd "$root" && cmake --build --preset "$@" >&2)
}
