#!/usr/bin/env bash
# Builds tests/fuzz with Clang, libFuzzer, ASan and UBSan, and runs each target from its seeds.
# Usage: scripts/fuzz.sh [SECONDS_FOR_EACH [TARGET...]]
# An input that fails is kept in build/fuzz. To try it again: build/fuzz/bin/TARGET FILE
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/toolchain.sh

require_cmake
require_command clang++-22 clang-22
compgen -G "$(clang++-22 -print-resource-dir)/lib/*/libclang_rt.fuzzer*" >/dev/null ||
  scripts/apt-install.sh libclang-rt-22-dev

library_flag=$(get_clang_library_flag)
library=$(get_compiler_file libstdc++.so.6)
options=(-DCMAKE_CXX_FLAGS="$library_flag" -DCMAKE_BUILD_RPATH="$(dirname "$library")")
# CMake detects the compiler and its library only for a new cache.
[[ $(get_cache_value build/fuzz CMAKE_CXX_FLAGS) == "$library_flag" ]] || options+=(--fresh)
CXX=clang++-22 cmake -S tests/fuzz -B build/fuzz --log-level=WARNING "${options[@]}"
cmake --build build/fuzz --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

fuzz() {
  local seconds=$1 target=$2 corpus=build/fuzz/corpus/$2 log=build/fuzz/$2.log
  mkdir -p "$corpus"
  if [[ -d tests/fuzz/seeds/$target ]]; then cp "tests/fuzz/seeds/$target"/* "$corpus"; fi
  if ! "build/fuzz/bin/$target" -seed=1 -max_total_time="$seconds" -max_len=1024 -timeout=60 \
    -artifact_prefix="build/fuzz/$target-" "$corpus" >"$log" 2>&1; then
    tail -n 60 "$log"
    return 1
  fi
  echo "$target: $(tail -n 1 "$log")"
}
export -f fuzz

if (($# > 1)); then printf '%s\n' "${@:2}"; else ls build/fuzz/bin; fi |
  xargs -n 1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" bash -c 'fuzz "$@"' fuzz "${1:-5}"
