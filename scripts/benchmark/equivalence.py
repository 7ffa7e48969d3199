"""The `equivalence` part of run.py: what verification adds where no proof applies."""

import argparse
import statistics

from processes import Programs, print_table

RUN_COUNT = 3

# Each best takes about 100 µs on an H100. A fixed list of variants keeps both runs' work the same.
JOBS = {
    "reduce": ["--set", "n=2**26"],
    "transpose": ["--set", "w=5120", "--set", "h=5120"],
    "block_scan": ["--set", "rows=4096", "--param", "ITEMS=4", "--param", "TRANSPOSED=1"],
    "matmul": [
        *("--set", "m=1024", "--set", "n=1024", "--set", "k=1024", "--param", "TK=16"),
        *("--param", "BX=16", "--param", "BY=8,16", "--param", "TX=2,4,8", "--param", "TY=4,8"),
    ],
}


def equivalence(programs: Programs, _: argparse.Namespace) -> None:
    rows = []
    for kernel, flags in JOBS.items():
        command = ["--kernel", kernel, *flags]
        verified = [programs.cutune(*command) for _run in range(RUN_COUNT)]
        unverified = [programs.cutune(*command, "--no-verify") for _run in range(RUN_COUNT)]
        result = verified[0].result()
        tested_count = sum(trial.get("equivalence") == "tested" for trial in result["trials"])
        seconds = [
            statistics.median(run.seconds for run in runs) for runs in (verified, unverified)
        ]
        figures = [f"{value:.2f}" for value in (*seconds, seconds[0] - seconds[1])]
        best_us = f"{result['best']['time_us']['median']:.0f}"
        rows.append([kernel, best_us, result["equivalence"], str(tested_count), *figures])
    header = ["Kernel", "Best (µs)", "Equivalence", "Tested", "Default (s)", "--no-verify (s)"]
    print_table("The cost of the test", [*header, "Difference (s)"], rows)
