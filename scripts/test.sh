#!/usr/bin/env bash
# Builds everything and runs the tests. Those labelled gpu are skipped where there is no GPU.
# Arguments go to ctest, such as: -L gpu
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/toolchain.sh

scripts/build.sh
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
require_host_compiler
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
