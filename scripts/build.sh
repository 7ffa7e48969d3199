#!/usr/bin/env bash
# Configures and builds into build/. On Debian and Ubuntu it first installs what is missing.
# Usage: scripts/build.sh [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/toolchain.sh

if ! command -v nvcc >/dev/null; then
  PATH=${CUDA_HOME:-/usr/local/cuda}/bin:$PATH
fi
if ! command -v nvcc >/dev/null; then
  echo "cutune needs the CUDA Toolkit, 12.8 or later: put its nvcc on PATH, or set CUDA_HOME." >&2
  exit 3
fi

require_cmake
require_host_compiler
# CMAKE_GENERATOR applies only to a new build directory.
if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi

configure() { cmake -S . -B build -DCUTUNE_WERROR="${CUTUNE_WERROR:-OFF}" --log-level=WARNING; }

if ! configure >/dev/null 2>&1; then
  scripts/apt-install.sh g++ make libcli11-dev libeigen3-dev libfmt-dev libgtest-dev \
    liblz4-dev libspdlog-dev libssl-dev libzstd-dev nlohmann-json3-dev zlib1g-dev
  configure
fi
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}"
