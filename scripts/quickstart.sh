#!/usr/bin/env bash
# Builds cutune and tunes saxpy. With no GPU it shows what can be known without one.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh cutune >&2
status=0
build/cutune --kernel saxpy "$@" || status=$?
((status == 3)) || exit "$status"
echo "There is no GPU to time on, so this is: build/cutune analyze --kernel saxpy --arch sm_90" >&2
build/cutune analyze --kernel saxpy --arch sm_90
