# Functions that find or install the build tools. Source it with the repository root as the
# working directory.
# shellcheck shell=bash

# The CMake that require_cmake installs, if there is one, takes precedence over the system's.
PATH=$PWD/build/tools/bin:$PATH

# Usage: require_command COMMAND PACKAGE
require_command() { command -v "$1" >/dev/null || scripts/apt-install.sh "$2"; }

# Prints the value of a CMake cache entry, or nothing if the build directory is not configured.
# Usage: get_cache_value BUILD_DIRECTORY NAME
get_cache_value() { [[ ! -f $1/CMakeCache.txt ]] || sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"; }

# Usage: install_python_packages VENV_DIRECTORY PIP_ARGUMENT...
install_python_packages() {
  if [[ ! -x $1/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || scripts/apt-install.sh python3-venv || return
    python3 -m venv "$1" || return
  fi
  "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# Installs CMake from PyPI under build/tools, unless the one on PATH is recent enough.
require_cmake() {
  local minimum version
  minimum=$(sed -n 's/^cmake_minimum_required(VERSION \(.*\))$/\1/p' CMakeLists.txt)
  version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || true
  if printf '%s\n' "$minimum" "${version:-0}" | sort --version-sort --check=quiet; then return; fi

  echo "cutune needs CMake $minimum or later (found: ${version:-none}). Installing it in build/tools." >&2
  if ! install_python_packages build/tools/venv --only-binary=:all: "cmake>=$minimum"; then
    echo "Could not install CMake with pip. Put CMake $minimum or later on PATH: https://cmake.org/download" >&2
    return 1
  fi
  # Only these go on PATH, so that the venv's python3 does not replace the user's.
  mkdir -p build/tools/bin
  ln -sf ../venv/bin/{cmake,cpack,ctest} build/tools/bin
  hash -r
}

# nvcc rejects a GCC that is newer than its toolkit. In that case, exports NVCC_CCBIN with an older one.
require_host_compiler() {
  local probe=(nvcc -E -x cu /dev/null -o /dev/null) compiler
  if [[ -z ${NVCC_CCBIN:-} ]]; then
    require_command g++ g++
    if "${probe[@]}" 2>/dev/null; then return; fi
    for compiler in g++-{15..11}; do
      if NVCC_CCBIN=$compiler "${probe[@]}" 2>/dev/null; then
        echo "nvcc does not support the default GCC. Using NVCC_CCBIN=$compiler." >&2
        export NVCC_CCBIN=$compiler
        return
      fi
    done
  fi
  if ! "${probe[@]}"; then
    echo "Install a g++ that this nvcc supports, and set NVCC_CCBIN to its path." >&2
    return 1
  fi
}

# Prints the path of a file of the project's C++ compiler, such as libstdc++.so.6.
get_compiler_file() {
  local compiler
  compiler=$(get_cache_value build CMAKE_CXX_COMPILER)
  realpath -e "$("${compiler:-${CXX:-c++}}" -print-file-name="$1")"
}

# Prints the flag that makes Clang use the libstdc++ of the project's compiler. Clang's default is
# the newest under /usr, which may predate the C++23 library.
get_clang_library_flag() {
  local libgcc
  libgcc=$(get_compiler_file libgcc.a) || return
  echo "--gcc-install-dir=$(dirname "$libgcc")"
}
