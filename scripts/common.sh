# shellcheck shell=bash
# How the other scripts install packages and build. They source this file.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
build=$root/build

# shellcheck disable=SC2034  # The scripts that source this use it.
build_packages=(g++ cmake ninja-build libssl-dev libxxhash-dev libcli11-dev libspdlog-dev
  nlohmann-json3-dev libasio-dev libsodium-dev libutf8proc-dev lowdown ca-certificates)

# The crates need Rust 1.94. Debian's `cargo` is older, and its `cargo-web` is not.
has_recent_cargo() {
  local version
  version=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) && sort -CV <<<$'1.94\n'"$version"
}
has_recent_cargo || build_packages+=(cargo-web rustc-web)

# shellcheck disable=SC2034
test_packages=(catch2 python3-pytest python3-pytest-xdist python3-numpy python3-xxhash
  python3-cryptography openssl parallel qemu-user strace valgrind zsh fish)
jobs=${HALFTREE_JOBS:-$(nproc)}

# Debian's own interpreter, which sees the python3-* packages whatever comes first on the PATH.
python=/usr/bin/python3
[[ -x $python ]] || python=python3
export PYTHONDONTWRITEBYTECODE=1

step() { printf '\n== %s\n' "$*"; }

note() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  note "$@"
  exit 1
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
  if ! is_debian_12; then
    note "this is not Debian 12, so nothing will be installed. Going on, in the hope that you" \
      "have your system's equivalents of: $*"
    return
  fi

  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "there is no sudo here; as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  step "Installing ${missing[*]}"
  "${apt[@]}" update || note "some package lists are out of date; trying with those at hand"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install ${missing[*]}"
}

# configure FOLDER [CMAKE_OPTION...]: a folder that exists keeps its generator and other options.
configure() {
  local folder=$1
  shift
  if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
    set -- -G Ninja "$@"
  fi
  cmake -S "$root" -B "$folder" --log-level=WARNING \
    ${HALFTREE_WERROR:+"-DHALFTREE_WERROR=$HALFTREE_WERROR"} "$@"
}

# build_halftree [CMAKE_OPTION...]: builds in build/, and points HALFTREE at the result.
build_halftree() {
  step "Building in $build"
  configure "$build" "$@"
  cmake --build "$build" --parallel "$jobs"
  export HALFTREE=$build/halftree
}

# configure_instrumented NAME FLAGS [CMAKE_OPTION...]: sets up build-NAME/ for Clang, with tests.
configure_instrumented() {
  install_packages "${build_packages[@]}" "${test_packages[@]}" clang-19 libclang-rt-19-dev llvm-19
  step "Building in $build-$1"
  configure "$build-$1" -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=None \
    -DHALFTREE_TESTS=ON "-DCMAKE_CXX_FLAGS=-gline-tables-only -Qunused-arguments $2" "${@:3}"
}
