#!/usr/bin/env bash
# Runs every linter. With file names, clang-tidy checks only those.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/toolchain.sh
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin

require_command clang-format-22 clang-format-22
require_command clang-tidy-22 clang-tidy-22
require_command shellcheck shellcheck
install_python_packages .venv -r scripts/lint-requirements.txt

tracked() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

tracked '*.h' '*.hpp' '*.c' '*.cpp' '*.cu' | xargs -0 clang-format-22 --dry-run --Werror
tracked '*.sh' .ci/run | xargs -0 shellcheck --external-sources
.venv/bin/ruff check --quiet scripts
.venv/bin/ruff format --quiet --check scripts
.venv/bin/mypy scripts
.venv/bin/python scripts/check_includes.py

# The nvcc on PATH may be a link or a wrapper outside the toolkit.
toolkit=$(nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ TOP=//p')
# The macros are those that the example kernels get from their jobs.
cuda_flags=(-x cuda --cuda-host-only "--cuda-path=$toolkit" --cuda-gpu-arch=sm_80 -nocudalib -std=c++20
  -Wno-unknown-cuda-version -Isrc -Isrc/plugin -isystem "$toolkit/include/cccl"
  -DTILE=1 -Dtile_x=1 -Dtile_y=1 -Dblock_x=32 -Dblock_y=8)
library_flag=$(get_clang_library_flag)

chosen() { if (($# > 1)); then printf '%s\0' "${@:2}" | { grep -z "\\$1\$" || true; }; else tracked "*$1"; fi; }
tidy=(xargs -0 -r -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -I '{}'
  clang-tidy-22 --quiet --extra-arg="$library_flag" '{}')
# Clang cannot read GCC's precompiled headers, and without them a missing include shows too.
require_cmake
require_host_compiler
cmake -S . -B build/lint -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON --log-level=WARNING
status=0
chosen .cpp "$@" | "${tidy[@]}" -p build/lint || status=1
# Kernels keep threadIdx in an int, as all CUDA code does, and need each typename that C++17 requires.
cuda_checks=-bugprone-narrowing-conversions,-readability-redundant-typename
chosen .cu "$@" | "${tidy[@]}" --checks="$cuda_checks" -- "${cuda_flags[@]}" || status=1
exit "$status"
