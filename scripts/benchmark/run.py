#!/usr/bin/env python3
"""Measures cutune beside Kernel Tuner on this machine, and prints the tables of docs/benchmarks.md.

Needs a GPU (but for `space`), nvcc, and `pip install -r scripts/benchmark/requirements.txt`.
`capture` also needs PyTorch.
"""

import argparse
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from captures import capture
from equivalence import equivalence
from extremes import extremes, memory
from processes import BUILT_CUTUNE, HERE, Programs, print_table

Times = dict[int, float]


def times_of(result: Any) -> Times:
    return {t["block"][0]: t["time_us"]["median"] for t in result["trials"] if "time_us" in t}


def verified_count(result: Any) -> int:
    if result["verification"] == "none":
        raise SystemExit(f"{result['kernel']} was not verified")
    return sum(trial["status"] == "ok" for trial in result["trials"])


def true_times(programs: Programs, cache: str, power: int) -> Times:
    """A process for each size: what it allocated earlier changes which pages it gets."""
    times = programs.yardstick("replay_graph", cache, str(2**power)).last_line()
    return {int(block): us for block, us in times.items()}


def speed(programs: Programs, _: argparse.Namespace) -> None:
    runs = [programs.cutune("--kernel", "saxpy") for _ in range(11)]
    seconds = sorted(run.seconds for run in runs)
    ours = statistics.median(seconds)
    spread = f"{ours:.3f} ({seconds[0]:.3f} to {seconds[-1]:.3f})"
    count = min(verified_count(run.result()) for run in runs)
    rows = [["cutune, verified", str(count), spread, "", f"{max(r.peak_mb for r in runs):.0f}"]]
    for job, label in (("verified_saxpy", "verified"), ("saxpy", "not verified")):
        peer = programs.peer(job, str(2**24))
        outcome = peer.last_line()
        name = f"Kernel Tuner {outcome['version']}, {label}"
        cells = [f"{peer.seconds:.2f}", f"{peer.seconds / ours:.1f}", f"{peer.peak_mb:.0f}"]
        rows.append([name, str(outcome["configurations"]), *cells])
    header = ["saxpy, 2^24", "Block sizes", "Whole process (s)", "Times cutune's", "Peak MB"]
    print_table("From command to answer", header, rows)


def accuracy_rows(
    programs: Programs, cache: str, powers: list[int], share: float, floor_us: float
) -> Iterable[list[str]]:
    for power in powers:
        run = programs.cutune("--kernel", "saxpy", "--set", f"n=2**{power}", "--cache", cache)
        ours, truth = times_of(run.result()), true_times(programs, cache, power)
        errors = {block: ours[block] - truth[block] for block in truth}
        within = sum(abs(errors[b]) <= max(share * truth[b], floor_us) for b in truth)
        worst = max(truth, key=lambda block: abs(errors[block]) / truth[block])
        yield [
            f"2^{power}",
            f"{truth[256]:.2f}",
            f"{ours[256]:.2f}",
            f"{100 * errors[worst] / truth[worst]:+.1f}% ({errors[worst]:+.2f} µs) at {worst}",
            f"{within} of {len(truth)}",
        ]


def accuracy(programs: Programs, _: argparse.Namespace) -> None:
    for cache, powers, share, floor_us in (
        ("warm", [12, 16, 18, 20, 22, 24, 26, 28], 0.02, 0.2),
        ("cold", [16, 18, 20, 22, 24, 26, 28], 0.05, 0.3),
    ):
        header = ["n", "Yardstick at 256 (µs)", "cutune at 256 (µs)", "Worst block size"]
        header.append(f"Within {100 * share:.0f}% or {floor_us} µs")
        rows = accuracy_rows(programs, cache, powers, share, floor_us)
        print_table(f"Times with a {cache} cache", header, rows)


def winners(programs: Programs, _: argparse.Namespace) -> None:
    powers = [16, 20, 24]
    rows = []
    for cache in ("cold", "warm"):
        for power in powers:
            truth = true_times(programs, cache, power)
            flags = ["--kernel", "saxpy", "--set", f"n=2**{power}", "--cache", cache]
            blocks = [programs.cutune(*flags).result()["best"]["block"][0] for _ in range(10)]
            best = min(truth.values())
            losses = [truth[block] - best for block in blocks]
            within = sum(loss <= max(0.01 * best, 0.03) for loss in losses)
            worst = f"{100 * max(losses) / best:.2f}% ({max(losses):.3f} µs)"
            chosen = ", ".join(str(block) for block in sorted(set(blocks)))
            true_best = str(min(truth, key=lambda block: truth[block]))
            rows.append([cache, f"2^{power}", true_best, chosen, worst, f"{within} of 10"])
    header = ["Cache", "n", "True best", "Winners", "Worst winner's loss", "Within 1% or 0.03 µs"]
    print_table("Ten runs in a row", header, rows)


def compiling(programs: Programs, options: argparse.Namespace) -> None:
    rows = []
    for label, kernel in (("convolution", str(HERE / "convolution")), ("block_scan", "block_scan")):
        cache = programs.scratch / f"{label}-cache"
        entries = []
        for state in ("empty", "full"):
            run = programs.cutune("--kernel", kernel, cache=cache)
            entries.append((f"cutune, {state} cache", verified_count(run.result()), run.seconds))
        if not options.without_peer:
            outcome = programs.peer(label).last_line()
            entries.append(("Kernel Tuner's call", outcome["configurations"], outcome["seconds"]))
        rows += [[label, who, str(n), f"{s:.2f}", f"{n / s:.1f}"] for who, n, s in entries]
    header = ["Kernel", "Tuner", "Verified variants", "Seconds", "Variants a second"]
    print_table("Sweeps that compile", header, rows)


def plugins(programs: Programs, _: argparse.Namespace) -> None:
    rows = []
    for name in ("saxpy", "matrix_add", "domain_update", "spmv", "sliding_window", "key_search"):
        run = programs.cutune("--kernel", name)
        counts = f"{verified_count(run.result())} of {len(run.result()['trials'])}"
        rows.append([name, counts, f"{run.seconds:.1f}"])
    print_table("Plugins with their defaults", ["Plugin", "Verified", "Whole process (s)"], rows)


def native(programs: Programs, _: argparse.Namespace) -> None:
    rows = []
    for name in ("domain_update", "spmv", "key_search"):
        result = programs.cutune("--kernel", name, "--cache", "warm").result()
        for role in ("best", "baseline") if not result["keep_baseline"] else ("best",):
            values = result["variables"] | result[role]["parameters"] | {"seed": result["seed"]}
            words = [f"{key}={value}" for key, value in values.items()]
            # Where memory lies moves a time, so each process has it on other pages.
            times = [
                programs.yardstick("drive_plugin", result["source"], str(pages), *words).last_line()
                for pages in range(7)
            ]
            low, truth, high = min(times), statistics.median(times), max(times)
            ours = result[role]["time_us"]["median"]
            error = f"{100 * (ours / truth - 1):+.1f}%"
            wall = f"{truth:.1f} ({low:.1f} to {high:.1f})"
            rows.append([name, role, wall, f"{ours:.1f}", error])
    header = ["Plugin", "Configuration", "Wall clock (µs)", "cutune (µs)", "Difference"]
    print_table("Native plugins with a warm cache", header, rows)


def long_runs(programs: Programs, _: argparse.Namespace) -> None:
    flags = ["--cache", "warm", "--param", "method=cusparse_alg1"]
    report = programs.cutune("--kernel", "spmv", "--set", "calls=10,1000,100000", *flags)
    rows = []
    for result in report.document()["results"]:
        calls, best = result["variables"]["calls"], result["best"]
        each = [best["time_us"]["median"] / calls, best["run"]["host_enqueue_us"] / calls]
        rows.append([str(calls), *(f"{us:.2f}" for us in each), f"{best['gflop_per_s']:.1f}"])
    header = ["Calls", "GPU time a call (µs)", "Host time a call (µs)", "GFLOP/s"]
    print_table("cuSPARSE over more and more calls", header, rows)


def sweep(programs: Programs, _: argparse.Namespace) -> None:
    sizes = ",".join(f"2**{power}" for power in range(14, 27))
    runs = [programs.cutune("--kernel", "saxpy", "--set", f"n={sizes}") for _ in range(3)]
    verified = min(sum(verified_count(r) for r in run.document()["results"]) for run in runs)
    seconds = ", ".join(f"{run.seconds:.2f}" for run in runs)
    header = ["Sweep", "Verified launches", "Whole process, three runs (s)"]
    print_table("A sweep over sizes", header, [["saxpy, 2^14 to 2^26", str(verified), seconds]])


def gate(programs: Programs, _: argparse.Namespace) -> None:
    more = "n * 11 // 10"
    slower = ["--threads", more, "--arg", f"n={more},x={more},y={more}"]
    base, new = (str(programs.scratch / name) for name in ("base.json", "new.json"))
    exits: dict[str, Counter[int]] = {"Unchanged": Counter(), "10% more work": Counter()}
    for _repeat in range(20):
        programs.cutune("--kernel", "saxpy", "-o", base)
        for label, flags in zip(exits, ([], slower), strict=True):
            programs.cutune("--kernel", "saxpy", "-o", new, *flags)
            command = [str(programs.cutune_path), "compare", base, new, "--max-slowdown", "5%"]
            exits[label][subprocess.run(command, capture_output=True, check=False).returncode] += 1
    rows = [[label, *(str(seen[code]) for code in (0, 5, 6))] for label, seen in exits.items()]
    print_table("The gate at 5%", ["saxpy", "Pass", "Regression", "Undecided"], rows)


def space(programs: Programs, options: argparse.Namespace) -> None:
    rows = []
    for t1_file in options.t1:
        runs = [programs.cutune("space", "--kernel", str(t1_file)) for _ in range(21)]
        ours = statistics.median(run.seconds for run in runs)
        peer = programs.peer("space", str(t1_file)).last_line()
        counts = [str(runs[0].document()["valid"]), str(peer["configurations"])]
        times = [f"{1000 * ours:.1f}", f"{1000 * peer['seconds']:.0f}"]
        rows.append([t1_file.name, *counts, *times, f"{peer['seconds'] / ours:.0f}"])
    header = ["File", "Valid", "The peer's count", "cutune's process (ms)", "The peer's call (ms)"]
    print_table("Counting a space", [*header, "Times cutune's"], rows)


def main() -> None:
    timing = [speed, accuracy, winners, compiling, equivalence]
    others = [plugins, native, long_runs, sweep, gate, capture, extremes, memory, space]
    parts = {p.__name__: p for p in [*timing, *others]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--cutune", type=Path, default=BUILT_CUTUNE)
    parser.add_argument("--t1", type=Path, action="append", default=[], help="a file for `space`")
    parser.add_argument("--without-peer", action="store_true", help="skip it in `compiling`")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(options.cutune.resolve(), Path(scratch))
        for name in options.parts or parts:
            parts[name](programs, options)


if __name__ == "__main__":
    main()
