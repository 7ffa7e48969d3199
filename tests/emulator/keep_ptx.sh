#!/usr/bin/env bash
# Runs the toolkit's program of the same name. If that assembles PTX, it appends the PTX to the cubin
# for the emulated driver to run.
set -e
"@real_toolkit@/bin/${0##*/}" "$@"
if [[ ${*: -3} == "kernel.ptx -o kernel.cubin" ]]; then cat kernel.ptx >>kernel.cubin; fi
