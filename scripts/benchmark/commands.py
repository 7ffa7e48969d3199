#!/usr/bin/env python3
"""Time the commands that need no GPU, on a small input and on one ten times the usual size."""

import argparse
import gzip
import itertools
import json
import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from processes import HERE, children_cpu_seconds, print_table, run

EXAMPLE_REPORT = HERE.parents[1] / "examples" / "reports" / "h100.json.gz"
FORMATS = ("table", "markdown", "json", "csv", "html", "t4", "header")
SHARDS = 8


@dataclass(frozen=True)
class Size:
    """Each parameter has ten values, so there are ten to the power of their number."""

    name: str
    space_parameters: int
    tried_parameters: int
    variants: int
    arguments: int
    functions: int
    budget: int


SMALL = Size("small", 3, 2, variants=1, arguments=3, functions=1, budget=50)
LARGE = Size("large", 8, 5, variants=100, arguments=30, functions=3000, budget=2000)


def write_json(path: Path, document: Any) -> str:
    path.write_text(json.dumps(document))
    return str(path)


def parameter_names(count: int) -> list[str]:
    return [f"P{i}" for i in range(count)]


def space_job(size: Size) -> Any:
    names = parameter_names(size.space_parameters)
    chain = [f"({a} * {b}) % 7 != 0" for a, b in itertools.pairwise(names)]
    return {
        "parameters": dict.fromkeys(names, "range(1, 11)"),
        "constraints": [*chain, f"({' + '.join(names)}) % 2 == 0"],
        "block": [32],
    }


def source_text(size: Size) -> str:
    functions = [
        f"__device__ inline float f{i}(float x) {{ return x + {i}; }}\n"
        for i in range(size.functions)
    ]
    buffers = [f"b{i}" for i in range(size.arguments - 1)]
    return f"""{"".join(functions)}constexpr int V = 1;
__global__ void k({"".join(f"float* {name}, " for name in buffers)}int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) b0[i] = V * f0({" + ".join(f"{name}[i]" for name in buffers)});
}}
"""


def made_up_trials(model: Any, size: Size, seed: int) -> list[Any]:
    noise = random.Random(seed)
    names = parameter_names(size.tried_parameters)
    trials = []
    for values in itertools.product(range(10), repeat=len(names)):
        time = round((10 + sum((v - 4) ** 2 for v in values)) * noise.uniform(1, 1.2), 4)
        timing = {"median": time, "low": time - 0.01, "high": time + 0.01, "samples": 3}
        parameters = dict(zip(names, values, strict=True))
        trials.append(model | {"parameters": parameters, "time_us": timing})
    return trials


def report_of(model: Any, trials: list[Any]) -> Any:
    best = min(trials, key=lambda trial: trial["time_us"]["median"])
    roles = {"baseline": trials[0], "best": best, "occupancy_choice": best, "ties": []}
    return {"format_version": 1, "results": [model | roles | {"trials": trials}]}


def commands(size: Size, directory: Path) -> Iterator[tuple[str, list[str], Path | None]]:
    """Gives a name, the arguments and the compile cache, which is empty if there is none."""
    directory.mkdir()
    yield "space", ["space", write_json(directory / "space.json", space_job(size))], None

    source = directory / "k.cu"
    source.write_text(source_text(size))
    yield "init", ["init", str(source), "-o", "-"], None
    analyze = ["analyze", str(source), "--arch", "sm_90", "--set", "n=2**20"]
    analyze += ["--param", f"V=range({size.variants})", "--strategy", "exhaustive"]
    yield "analyze, compiling", analyze, None
    yield "analyze, from the cache", analyze, directory

    model = json.loads(gzip.decompress(EXAMPLE_REPORT.read_bytes()))["results"][0]
    trials, others = (made_up_trials(model["best"], size, seed) for seed in (1, 2))
    report = write_json(directory / "report.json", report_of(model, trials))
    yield "replay", ["replay", report, "--strategy", "model", "--budget", str(size.budget)], None
    for name in FORMATS:
        yield f"report, as {name}", ["report", report, "--format", name], None
    other = write_json(directory / "other.json", report_of(model, others))
    yield "compare", ["compare", report, other], None

    parts = []
    for index in range(SHARDS):
        shard = {"index": index, "count": SHARDS, "jobs": 1, "sweep": "0"}
        part = report_of(model, [trials[0], *trials[1 + index :: SHARDS]]) | {"shard": shard}
        parts.append(write_json(directory / f"part{index}.json", part))
    yield "merge", ["merge", *parts, "-o", str(directory / "merged.json")], None


def measure(command: list[str], cache: Path | None, repeats: int) -> list[str]:
    if cache:
        run(command, cache)
    samples = []
    for _ in range(repeats):
        before = children_cpu_seconds()
        finished = run(command, cache)
        samples.append((finished.seconds, children_cpu_seconds() - before, finished.peak_mb))
    seconds, cpu_seconds, peak_mb = (median(column) for column in zip(*samples, strict=True))
    return [f"{seconds:.3f}", f"{cpu_seconds:.3f}", f"{peak_mb:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cutune", type=Path, help="the cutune program")
    parser.add_argument("--repeats", type=int, default=3, help="each figure is their median")
    parser.add_argument("--only", default="", help="the rows whose names start so")
    arguments = parser.parse_args()

    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for size in (SMALL, LARGE):
            for name, words, cache in commands(size, Path(scratch) / size.name):
                if name.startswith(arguments.only):
                    cells = measure([str(arguments.cutune), *words], cache, arguments.repeats)
                    rows.setdefault(name, [name]).extend(cells)
    header = ["Command", "Small: s", "CPU s", "MB", "Large: s", "CPU s", "MB"]
    print_table("Commands that need no GPU", header, rows.values())


if __name__ == "__main__":
    main()
