#!/usr/bin/env python3
"""Measure the model strategy on recorded spaces, and print the results as Markdown.

Quality is the optimum's time over the best time found, averaged over seeds.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from processes import children_cpu_seconds, print_table

# For each of the peer's budgets, cutune's at each batch size: a third, or a half in batches.
BUDGETS = {100: {1: 33, 16: 50}, 200: {1: 66, 16: 100}, 400: {1: 133, 16: 200}}
BATCH_NAMES = {1: "one at a time", 16: "in batches of 16"}

# By the peer's budget, then its strategy, then the space.
PeerQuality = dict[int, dict[str, dict[str, float]]]


@dataclass(frozen=True)
class Replay:
    quality: float
    evaluations: int
    cpu_seconds: float


@dataclass(frozen=True)
class Space:
    name: str
    set_up: Replay
    replays: dict[tuple[int, int], Replay]  # By the peer's budget and cutune's batch size.

    def choosing_ms(self, batch: int) -> float:
        """CPU time for each evaluation of the longest search, less that of reading the file."""
        longest = self.replays[max(BUDGETS), batch]
        seconds = longest.cpu_seconds - self.set_up.cpu_seconds
        return 1000 * seconds / max(1, longest.evaluations - self.set_up.evaluations)


def replay(cutune: Path, file: Path, budget: int, batch: int, seeds: int) -> Replay:
    command = [str(cutune.absolute()), "replay", str(file), "--strategy", "model", "--json"]
    command += ["--budget", str(budget), "--seeds", str(seeds), "--batch", str(batch)]
    before = children_cpu_seconds()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    cpu_seconds = children_cpu_seconds() - before
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    document = json.loads(done.stdout)
    runs: list[list[float | None]] = [run["times_us"] for run in document["runs"]]
    quality = fmean(
        max((document["optimum_us"] / time for time in times if time), default=0) for times in runs
    )
    return Replay(quality, sum(map(len, runs)), cpu_seconds)


def measure(cutune: Path, file: Path, seeds: int) -> Space:
    replays = {
        (peer_budget, batch): replay(cutune, file, budget, batch, seeds)
        for peer_budget, by_batch in BUDGETS.items()
        for batch, budget in by_batch.items()
    }
    return Space(file.name.split(".")[0], replay(cutune, file, 1, 1, seeds), replays)


def read_peer(path: Path, spaces: list[str]) -> PeerQuality:
    """Keep the strategies that were measured on all of `spaces`, so that means compare."""
    rows: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            rows[row["strategy"]][row["space"]] = row
    complete = [strategy for strategy in rows if set(spaces) <= set(rows[strategy])]
    if not complete:
        sys.exit(f"No strategy in {path} has figures for all of: {', '.join(spaces)}")
    return {
        budget: {
            strategy: {space: float(rows[strategy][space][f"q{budget}"]) for space in spaces}
            for strategy in complete
        }
        for budget in BUDGETS
    }


def print_means(spaces: list[Space], peer: PeerQuality | None) -> None:
    rows = []
    for peer_budget, by_batch in BUDGETS.items():
        row = [str(peer_budget)]
        if peer:
            row.append(f"{max(fmean(q.values()) for q in peer[peer_budget].values()):.3f}")
        for batch, budget in by_batch.items():
            quality = fmean(space.replays[peer_budget, batch].quality for space in spaces)
            row.append(f"{quality:.3f} at {budget}")
        rows.append(row)
    header = ["Peer's evaluations"] + (["Its best strategy"] if peer else [])
    header += [f"cutune, {name}" for name in BATCH_NAMES.values()]
    print_table("The mean over the spaces", header, rows)


def print_spaces(spaces: list[Space], batch: int, peer: PeerQuality | None) -> None:
    header = [f"Space, {BATCH_NAMES[batch]}"]
    for peer_budget, by_batch in BUDGETS.items():
        header.append(f"At {by_batch[batch]}" + (f" (peer at {peer_budget})" if peer else ""))
    rows = []
    for space in spaces:
        row = [space.name]
        for peer_budget in BUDGETS:
            cell = f"{space.replays[peer_budget, batch].quality:.3f}"
            if peer:
                cell += f" ({max(q[space.name] for q in peer[peer_budget].values()):.3f})"
            row.append(cell)
        rows.append([*row, f"{space.choosing_ms(batch):.2f}"])
    print_table(f"Each space, {BATCH_NAMES[batch]}", [*header, "Choosing (ms)"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cutune", type=Path, help="the cutune program")
    parser.add_argument("directory", type=Path, help="recorded spaces, as *.json or *.json.gz")
    parser.add_argument("--peer", type=Path, help="a CSV of space,strategy,q100,q200,q400")
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()

    files = sorted([*arguments.directory.glob("*.json"), *arguments.directory.glob("*.json.gz")])
    if not files:
        parser.error(f"{arguments.directory} holds no *.json or *.json.gz file")
    try:
        spaces = [measure(arguments.cutune, file, arguments.seeds) for file in files]
        names = [space.name for space in spaces]
        peer = read_peer(arguments.peer, names) if arguments.peer else None
    except OSError as error:
        sys.exit(str(error))
    print_means(spaces, peer)
    for batch in BATCH_NAMES:
        print_spaces(spaces, batch, peer)


if __name__ == "__main__":
    main()
