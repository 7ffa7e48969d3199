#!/usr/bin/env python3
"""How long cutune and Kernel Tuner take to come within 5% of the best matmul, from empty caches.

Each step adds to DIRECTORY/matmul.json, and they run in this order:

space      times the whole space on the GPU.
paths      replays the peer's strategies over that space, with no GPU.
measure    runs cutune's search for each seed, and measures what the peer pays, on the GPU.
summarize  charges the peer's paths at those costs, and prints the table.
"""

import argparse
import json
import math
import statistics
import tempfile
from pathlib import Path
from typing import Any

from processes import BUILT_CUTUNE, Programs, print_table

MARGIN = 1.05
SEEDS = 15
# Measuring the cost of every configuration on every path would take the peer a quarter of an hour.
LEADING_STRATEGIES = 2
COSTED_SEEDS = 9

Measured = dict[str, Any]


def key_of(trial: Any) -> str:
    return ",".join(str(value) for value in trial["parameters"].values())


def good_ones(measured: Measured) -> set[str]:
    times = {key: time for key, time in measured["times_us"].items() if time}
    best = min(times.values())
    return {key for key, time in times.items() if time <= MARGIN * best}


def space(programs: Programs, _file: Path) -> Measured:
    whole = programs.cutune("--kernel", "matmul", "--strategy", "exhaustive")
    trials = whole.result()["trials"]
    return {
        "device": whole.result()["device"]["name"],
        "whole_space_seconds": whole.seconds,
        "times_us": {key_of(t): t.get("time_us", {}).get("median") for t in trials},
    }


def paths(programs: Programs, file: Path) -> Measured:
    """Each ends at its first good configuration, and is None if it has none."""
    measured = json.loads(file.read_text())
    good = good_ones(measured)

    def up_to_a_good_one(path: list[str]) -> list[str] | None:
        return next((path[:n] for n, key in enumerate(path, 1) if key in good), None)

    whole = programs.peer("matmul_replay", str(file)).last_line()
    cut = {name: [up_to_a_good_one(path) for path in seeds] for name, seeds in whole.items()}
    return dict(measured, paths=cut)


def costed_configurations(measured: Measured) -> set[str]:
    """Those on the shorter half of the first few paths, for the strategies that lead on them."""

    def length(path: list[str] | None) -> float:
        return len(path) if path else math.inf

    halves = [
        sorted(seeds[:COSTED_SEEDS], key=length)[: COSTED_SEEDS // 2 + 1]
        for seeds in measured["paths"].values()
    ]
    halves.sort(key=lambda half: length(half[-1]))
    return {key for half in halves[:LEADING_STRATEGIES] for path in half for key in path or []}


def measure(programs: Programs, file: Path) -> Measured:
    measured = json.loads(file.read_text())
    runs = []
    for seed in range(SEEDS):
        run = programs.cutune("--kernel", "matmul", "--seed", str(seed))
        if run.result()["device"]["name"] != measured["device"]:
            raise SystemExit(f"{file} holds the space as timed on another GPU")
        # The report's clock leaves out the start and the end of the process. Both are charged.
        outside = run.seconds - run.result()["seconds"]
        tried = {key_of(t): t["tried_after_s"] + outside for t in run.result()["trials"]}
        runs.append({"seconds": run.seconds, "best": key_of(run.result()["best"]), "tried": tried})
    sample = programs.peer("matmul_sample", "32")
    singles = [programs.peer("matmul_sample", "1") for _ in range(3)]
    starts = [run.seconds - sum(run.last_line()["costs"].values()) for run in singles]
    listed = programs.peer("matmul_listed", *costed_configurations(measured))
    peer = sample.last_line() | {"start_seconds": statistics.median(starts)}
    return dict(measured, runs=runs, peer=peer, peer_costs=listed.last_line()["costs"])


def summarize(measured: Measured) -> None:
    good = good_ones(measured)
    runs = measured["runs"]
    ours = sorted(
        min((run["tried"][key] for key in good & run["tried"].keys()), default=math.inf)
        for run in runs
    )
    peer = measured["peer"]
    mean = statistics.mean(peer["costs"].values())
    start = peer["start_seconds"]
    print(
        f"{measured['device']}: {len(good)} of {len(measured['times_us'])} configurations are "
        f"within 5% of the best. Timing them all took cutune "
        f"{measured['whole_space_seconds']:.0f} s. Kernel Tuner {peer['version']} starts in "
        f"{start:.1f} s and takes {mean:.2f} s for a random evaluation; "
        f"{len(measured['peer_costs'])} on its paths were measured. cutune's runs got there in "
        f"{ours[0]:.1f} to {ours[-1]:.1f} s, ended by themselves after a median of "
        f"{statistics.median(r['seconds'] for r in runs):.1f} s, and "
        f"{sum(r['best'] in good for r in runs)} of {len(runs)} chose one of those."
    )

    def wait(seeds: list[list[str] | None], costs: dict[str, float]) -> float:
        return statistics.median(
            start + sum(costs.get(key, mean) for key in path) if path else math.inf
            for path in seeds
        )

    def cells(seconds: float) -> list[str]:
        ratio = seconds / statistics.median(ours)
        return [f"{seconds:.1f}", f"{ratio:.1f}"] if seconds < math.inf else ["not reached", ""]

    waits = sorted(
        (wait(seeds, measured["peer_costs"]), wait(seeds, {}), name)
        for name, seeds in measured["paths"].items()
    )
    print_table(
        "Time to within 5% of the best",
        ["Search", "Median (s)", "Times cutune's", "All at the mean cost (s)", "Times cutune's"],
        [
            ["cutune", f"{statistics.median(ours):.2f}", "", "", ""],
            *([f"Kernel Tuner, {name}", *cells(own), *cells(flat)] for own, flat, name in waits),
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = {"space": space, "paths": paths, "measure": measure}
    parser.add_argument("step", choices=[*steps, "summarize"])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--cutune", type=Path, default=BUILT_CUTUNE)
    options = parser.parse_args()
    file = options.directory / "matmul.json"
    if options.step == "summarize":
        summarize(json.loads(file.read_text()))
        return
    options.directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(options.cutune.resolve(), Path(scratch))
        file.write_text(json.dumps(steps[options.step](programs, file)))


if __name__ == "__main__":
    main()
