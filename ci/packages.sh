# shellcheck shell=bash
# Installs what the scripts beside it need. For anything else:
#   bash -c '. ci/packages.sh && install_packages likwid clpeak hyperfine fio'

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.cache/venv
portable=$root/.cache/portable
arm_sysroot=$root/.cache/arm64
machine=$(uname -m)
conda_platform=linux-${machine/x86_64/64}

build_tools=(g++ cmake ninja-build pkg-config ccache)
library_packages=(
  libaio-dev libbenchmark-dev libcli11-dev libcsv-dev libcurl4-openssl-dev libfmt-dev libre2-dev
  libsimdjson-dev libsqlite3-dev libssl-dev liburing-dev libutf8proc-dev libxxhash-dev
  libyaml-cpp-dev nlohmann-json3-dev zlib1g-dev
)
build_packages=("${build_tools[@]}" "${library_packages[@]}")
# An OpenCL device for machines without a GPU.
opencl_packages=(ocl-icd-libopencl1 pocl-opencl-icd)
test_packages=(
  bindfs e2fsprogs groff-base libgmock-dev libgtest-dev librapidcheck-dev linux-perf mount
  opencl-c-headers openssl python3-jsonschema python3-numpy python3-pytest python3-pytest-xdist
  python3-scipy python3-seccomp python3-yaml time
)
# Debian has Level Zero for no other CPU.
[[ $machine != x86_64 ]] || test_packages+=(libze-dev)
# Programs that read our reports, or write results that we read.
consumer_packages=(
  cmark-gfm ffmpeg git hyperfine libbenchmark-tools make openssh-client python3-junitparser
  python3-pytest-benchmark
)
# The shells that we have completions for, besides bash.
shell_packages=(fish zsh)
# From version 22, clang-tidy passes over system headers, which makes it three times as quick.
lint_packages=(clang-format-19 clang-tidy-22 clang-tools-22 git python3-venv shellcheck)
# HIP's headers are large, and only check our own declarations.
ci_packages=(libamdhip64-dev python3-venv)
# For ci/slurm-cluster and the nightly templates. With no configuration, Slurm does not start itself.
slurm_packages=(iproute2 munge procps slurm-client slurmctld slurmd systemd)
browser_packages=(chromium chromium-driver fonts-dejavu-core python3-selenium)
# For the guest in which `rdma` runs over Soft-RoCE.
guest_packages=(cpio ibverbs-providers iproute2 perftest qemu-system-x86)
# For building aarch64 programs on another machine and running them there.
cross_packages=(g++-aarch64-linux-gnu qemu-user)
arm_sysroot_packages=(
  "${library_packages[@]}" libc6-dev libgmock-dev libgtest-dev librapidcheck-dev libstdc++6
)

sanitizer_packages=(clang-22 libclang-rt-22-dev llvm-22)
# From conda-forge, which has newer libraries than Debian, built for an older glibc.
portable_packages=(
  benchmark cli11 fmt gmock gtest "gxx_$conda_platform=14" libaio libcurl libsqlite liburing libutf8proc
  nlohmann_json openssl rapidcheck re2 simdjson "sysroot_$conda_platform=2.28" xxhash yaml-cpp zlib
)

lint_requirements=(mypy==2.5.0 ruff==0.17.8)
nvml_requirement=nvidia-nvml-dev==13.4.92
nccl_requirement=nvidia-nccl-cu13==2.28.9
reader_requirements=(gguf==0.19.0 safetensors==0.8.0)
actionlint_requirement=actionlint=1.7.12
hiprtc_requirement=hip-runtime-amd=6.3.3
nsight_requirement='nsight-compute=2026.1'
llama_requirement='llama.cpp=9222=cpu*'
ollama_requirement='ollama=0.24.0=cpu*'
whisper_requirement=whisper.cpp=1.8.3
piper_requirement=piper-tts==1.8.0
reference_requirements=(jiwer==4.0.0 scikit-image==0.26.0)
transformers_requirements=(
  'transformers[serving]==5.27.1' accelerate==1.16.0 fastapi==0.168.5 openai==3.76.1 torch==2.16.0
  uvicorn==0.58.0
)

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

# Installs any given packages too. Under CI=true, adds the vendors' headers, Slurm and the large
# readers of reports.
install_for_testing() {
  local packages=("${build_packages[@]}" "${opencl_packages[@]}" "${test_packages[@]}" "$@")
  packages+=("${consumer_packages[@]}" "${shell_packages[@]}")
  command -v node >/dev/null || packages+=(nodejs)
  [[ ${CI:-} != true ]] || packages+=("${ci_packages[@]}" "${slurm_packages[@]}" "${browser_packages[@]}")
  install_packages "${packages[@]}"
  [[ ${CI:-} == true ]] || return 0
  install_nvml_header || return
  install_nccl_header || return
  # Without one of these only its own tests fail.
  install_model_readers || echo "The gguf and safetensors packages could not be installed." >&2
  install_promtool || echo "promtool could not be installed." >&2
  install_from_conda_forge actionlint "$actionlint_requirement" ||
    echo "actionlint could not be installed." >&2
  [[ -f $root/.cache/hiprtc/lib/libhiprtc.so ]] ||
    create_from_conda_forge "$root/.cache/hiprtc" "$hiprtc_requirement" ||
    echo "hiprtc could not be installed." >&2
  install_llama_server || echo "llama-server could not be installed." >&2
  install_from_conda_forge ollama "$ollama_requirement" || echo "ollama could not be installed." >&2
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

# Debian's main archive has no nccl.h either. Its wheel takes 200 MB, so one that is installed is
# preferred, and only the header is kept.
install_nccl_header() {
  local folder=$root/.cache/${nccl_requirement/==/-} place
  for place in "${IKBENCH_NCCL_INCLUDE:-/usr/include}" /usr/local/cuda/include "$folder"; do
    if [[ -f $place/nccl.h ]]; then
      export IKBENCH_NCCL_INCLUDE=$place
      return 0
    fi
  done
  pip_install --no-deps --no-cache-dir --target "$folder/wheel" "$nccl_requirement" &&
    find "$folder/wheel" -name nccl.h -exec cp {} "$folder" \;
  rm -rf "$folder/wheel"
  if [[ ! -f $folder/nccl.h ]]; then
    echo "nccl.h could not be installed. Set IKBENCH_NCCL_INCLUDE to a folder that has it." >&2
    return 2
  fi
  export IKBENCH_NCCL_INCLUDE=$folder
}

# The references for reading model files. They run on Debian's Python, with its NumPy.
install_model_readers() {
  local folder=$root/.cache/model-readers
  [[ -d $folder/gguf && -d $folder/safetensors ]] ||
    pip_install --no-deps --target "$folder" "${reader_requirements[@]}"
}

# Installing Debian's package would start a Prometheus server, so it is only unpacked.
install_promtool() {
  local folder=$root/.cache/promtool status=0
  if command -v promtool >/dev/null || [[ -x $folder/bin/promtool ]]; then return 0; fi
  mkdir -p "$folder/download" "$folder/bin"
  (
    cd "$folder/download" || exit
    apt-get -q download prometheus ||
      { { apt-get -q update || sudo apt-get -q update; } && apt-get -q download prometheus; } || exit
    dpkg-deb --extract prometheus_*.deb . && mv usr/bin/promtool ../bin/
  ) >&2 || status=$?
  rm -rf "$folder/download"
  return "$status"
}

# Installing a kernel would change how this machine boots, so it is only unpacked, with BusyBox.
install_guest() {
  local folder=$root/.cache/guest kernel status=0
  install_packages "${guest_packages[@]}" || return
  [[ ! -d $folder/root ]] || return 0
  mkdir -p "$folder/download"
  (
    cd "$folder/download" || exit
    download() {
      kernel=$(apt-cache depends linux-image-amd64 | awk '$1 == "Depends:" { print $2; exit }')
      apt-get -q download busybox-static "$kernel"
    }
    download || { { apt-get -q update || sudo apt-get -q update; } && download; } || exit
    for package in *.deb; do dpkg-deb --extract "$package" root || exit; done
    mv root ..
  ) >&2 || status=$?
  rm -rf "$folder/download"
  return "$status"
}

# Takes a folder, and the packages to put in it.
create_from_conda_forge() {
  if ! command -v micromamba >/dev/null; then
    echo "Put micromamba on the PATH, to install from conda-forge: ${*:2}" >&2
    return 2
  fi
  rm -rf "$1"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# Takes a program that Debian 12 lacks, and the conda-forge package that has it.
install_from_conda_forge() {
  local folder=$root/.cache/$1
  command -v "$1" >/dev/null || [[ -x $folder/bin/$1 ]] || create_from_conda_forge "$folder" "$2"
}

install_portable_toolchain() {
  [[ -x $portable/bin/$machine-conda-linux-gnu-g++ ]] ||
    create_from_conda_forge "$portable" "${portable_packages[@]}" || return
  # conda-forge has no libcsv. Debian's is plain C, and needs no new glibc.
  install_packages libcsv-dev
  cp -a /usr/include/csv.h "$portable/include/"
  cp -a "/usr/lib/$machine-linux-gnu"/libcsv.so* "$portable/lib/"
  # Only the tests' fake driver needs these.
  [[ ! -d /usr/include/level_zero ]] || cp -a /usr/include/level_zero "$portable/include/"
}

# Debian's arm64 packages are only unpacked, by an apt with lists of its own. Installing them would
# add an architecture to this machine, and upgrade its own libraries to match.
install_arm_toolchain() {
  install_packages "${build_tools[@]}" "${cross_packages[@]}" || return
  [[ $(cat "$arm_sysroot/packages" 2>/dev/null) != "${arm_sysroot_packages[*]}" ]] || return 0
  local download=$arm_sysroot/download package name link
  local apt=(
    apt-get -q -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
    -o "Dir::State=$download" -o "Dir::Cache=$download" -o "APT::Sandbox::User=$(id -un)"
  )
  rm -rf "$arm_sysroot"
  mkdir -p "$download"/{lists,archives}/partial "$arm_sysroot"/{usr/lib,DEBIAN/packages}
  ln -s usr/lib "$arm_sysroot/lib"
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install --yes --download-only --no-install-recommends "${arm_sysroot_packages[@]}" >&2 || return
  for package in "$download"/archives/*.deb; do
    name=$arm_sysroot/DEBIAN/packages/$(dpkg-deb --field "$package" Package)
    dpkg-deb --control "$package" "$name" || return
    dpkg-deb --fsys-tarfile "$package" |
      tar --extract --verbose --keep-directory-symlink -C "$arm_sysroot" >"$name/files" || return
  done
  # An absolute link would lead out of the sysroot.
  while read -r link; do
    ln -sfnr "$arm_sysroot$(readlink "$link")" "$link"
  done < <(find "$arm_sysroot/usr/lib" -lname '/*')
  # dpkg-shlibdeps reads these, to say what a program needs.
  for name in shlibs symbols; do cat "$arm_sysroot"/DEBIAN/packages/*/"$name" >"$arm_sysroot/DEBIAN/$name"; done
  rm -rf "$download"
  echo "${arm_sysroot_packages[*]}" >"$arm_sysroot/packages"
}

install_for_sanitizing() {
  install_for_testing "${sanitizer_packages[@]}"
}

install_llama_server() {
  install_from_conda_forge llama-server "$llama_requirement"
}

# It takes 1.3 GB, and has nsys too.
install_nsight() {
  [[ -x $root/.cache/nsight/bin/ncu ]] || create_from_conda_forge "$root/.cache/nsight" "$nsight_requirement"
}

# It takes 6 GB, since PyPI's PyTorch needs CUDA's libraries even to run on a CPU.
install_transformers() {
  install_packages python3-venv &&
    venv=$root/.cache/transformers pip_install --no-compile "${transformers_requirements[@]}"
}

# Real speech servers and recordings, and the references for word error rates, PSNR and SSIM.
# whisper.cpp conflicts with llama.cpp, so it has a folder of its own.
install_for_speech() {
  install_packages pocketsphinx-testdata python3-venv &&
    install_from_conda_forge whisper-server "$whisper_requirement" &&
    venv=$root/.cache/piper pip_install --no-compile "$piper_requirement" &&
    venv=$root/.cache/references pip_install --no-compile "${reference_requirements[@]}"
}

# For `ci/peers serve` and `embed`. They pin different versions of their libraries, and take several gigabytes.
install_serving_peers() {
  install_packages python3-venv time
  local peer
  for peer in aiperf==0.13.0 guidellm==0.8.1; do
    venv=$root/.cache/${peer%==*} pip_install "$peer"
  done
}
