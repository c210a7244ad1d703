# shellcheck shell=bash
# Installs what the scripts beside it need. For anything else:
#   bash -c '. ci/packages.sh && install_packages likwid clpeak'

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.cache/venv

build_packages=(
  g++ cmake ninja-build pkg-config ccache libbenchmark-dev libcli11-dev libfmt-dev libssl-dev
  libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev
)
# An OpenCL device for machines without a GPU.
opencl_packages=(ocl-icd-libopencl1 pocl-opencl-icd)
test_packages=(
  libgtest-dev opencl-c-headers python3-jsonschema python3-pytest python3-scipy python3-yaml
)
# From version 22, clang-tidy passes over system headers, which makes it three times as quick.
lint_packages=(clang-format-19 clang-tidy-22 clang-tools-22 git python3-venv shellcheck)
# HIP's headers are large, and only check our own declarations.
ci_packages=(libamdhip64-dev python3-venv)

lint_requirements=(mypy==2.5.0 ruff==0.17.8)
nvml_requirement=nvidia-nvml-dev==13.4.92

# Names those of the given Debian packages that are missing, then installs them.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. Debian's names for what is needed: $*" >&2
    return 0
  fi
  local package missing=() elevate=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$package" 2>/dev/null) != *[ih]i\ * &&
      " ${missing[*]} " != *" $package "* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Missing packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get update && apt-get install ${missing[*]}" >&2
      return 2
    fi
    elevate=(sudo)
  fi
  local apt=("${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, though the packages may come from another.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}

install_for_building() {
  install_packages "${build_packages[@]}"
}

install_for_running() {
  install_packages "${build_packages[@]}" "${opencl_packages[@]}"
}

# Installs any given packages too. Under CI=true, adds the vendors' headers.
install_for_testing() {
  local packages=("${build_packages[@]}" "${opencl_packages[@]}" "${test_packages[@]}" "$@")
  command -v node >/dev/null || packages+=(nodejs)
  [[ ${CI:-} != true ]] || packages+=("${ci_packages[@]}")
  install_packages "${packages[@]}"
  [[ ${CI:-} != true ]] || install_nvml_header
}

# The linters read the tests too, and so need their headers.
install_for_linting() {
  install_for_testing "${lint_packages[@]}"
  pip_install "${lint_requirements[@]}"
}

pip_install() {
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2
}

# Debian's main archive has no nvml.h.
install_nvml_header() {
  local folder=$root/.cache/${nvml_requirement/==/-} header
  [[ -d $folder ]] || pip_install --no-deps --target "$folder" "$nvml_requirement"
  header=$(find "$folder" -name nvml.h -print -quit)
  if [[ -z $header ]]; then
    echo "There is no nvml.h in $folder. Remove that folder and try again." >&2
    return 2
  fi
  export IKBENCH_NVML_INCLUDE=${header%/*}
}
