"""Tunes one of the benchmark's jobs with Kernel Tuner, as its own process.

Usage: peer.py JOB [ARGUMENT]. Prints one line of JSON: the seconds spent in the peer's own call,
the number of configurations, and the cost of each.
"""

import itertools
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy as np
from kernel_tuner.searchspace import Searchspace

HERE = Path(__file__).resolve().parent
KERNELS = HERE.parent.parent / "kernels"
RANDOM = np.random.default_rng(0)

COSTS = ("compile_time", "verification_time", "benchmark_time")
STRATEGIES = (
    "adaptive_tabu_greywolf",
    "basinhopping",
    "bayes_opt",
    "diff_evo",
    "dual_annealing",
    "firefly_algorithm",
    "genetic_algorithm",
    "greedy_ils",
    "greedy_mls",
    "hybrid_vndx",
    "minimize",
    "mls",
    "ordered_greedy_mls",
    "pso",
    "random_sample",
    "simulated_annealing",
)
# A strategy's median over 9 seeds varies threefold, and the best of 16 strategies is the luckiest.
REPLAY_SEEDS = 101
MATMUL_NAMES = ("BX", "BY", "TX", "TY", "TK")

Outcome = dict[str, Any]


def floats(*shape: int) -> Any:
    return 2 * RANDOM.random(shape, dtype=np.float32) - 1


def key_of(configuration: dict[str, Any], names: Iterable[str]) -> str:
    return ",".join(str(configuration[name]) for name in names)


def tune(name: str, source: Path, *arguments: Any, **options: Any) -> Outcome:
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        name, source.read_text(), *arguments, lang="NVCUDA", quiet=True, **options
    )
    seconds = time.perf_counter() - start
    _size, _data, parameters = arguments
    timed = [result for result in results if isinstance(result.get("time"), float)]
    return {
        "version": kernel_tuner.__version__,
        "seconds": seconds,
        "configurations": len(timed),
        "costs": {key_of(r, parameters): sum(r[part] for part in COSTS) / 1000 for r in timed},
    }


def saxpy(n: int, verify: bool) -> Outcome:
    x, y = floats(n), floats(n)
    return tune(
        "saxpy",
        KERNELS / "saxpy" / "saxpy.cu",
        n,
        [np.int64(n), np.float32(2.5), x, y],
        {"block_size_x": list(range(32, 1025, 32))},
        answer=[None, None, None, 2.5 * x + y] if verify else None,
        atol=1e-5,
    )


def convolution() -> Outcome:
    job = json.loads((HERE / "convolution" / "job.json").read_text())
    w, h, taps = job["variables"]["w"], job["variables"]["h"], 15
    image, weights = floats(h + taps - 1, w + taps - 1), floats(taps, taps)
    expected = np.zeros((h, w), np.float32)
    for dy, dx in np.ndindex(taps, taps):
        expected += weights[dy, dx] * image[dy : dy + h, dx : dx + w]
    return tune(
        "convolution",
        HERE / "convolution" / "convolution.cu",
        (w, h),
        [np.zeros_like(expected), image, np.int32(w), np.int32(h)],
        job["parameters"],
        block_size_names=["block_x", "block_y"],
        grid_div_x=["block_x", "tile_x"],
        grid_div_y=["block_y", "tile_y"],
        restrictions=job["constraints"],
        cmem_args={"weights": weights},
        answer=[expected, None, None, None],
        atol=1e-3,
    )


def block_scan() -> Outcome:
    """A part of the plugin's space: the peer's cost for each variant does not depend on it."""
    rows, columns = 2048, 8192
    data = RANDOM.integers(0, 16, (rows, columns), dtype=np.int32)
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    return tune(
        "block_scan<BLOCK_THREADS, ITEMS, cub::BLOCK_SCAN_WARP_SCANS, 1>",
        KERNELS / "block_scan" / "block_scan.cu",
        rows,
        [np.zeros_like(data), data, np.int32(rows), np.int32(columns)],
        {"BLOCK_THREADS": [128, 256], "ITEMS": [2, 4, 8]},
        block_size_names=["BLOCK_THREADS"],
        grid_div_x=[],
        defines={},  # As macros, these names would break CUB.
        compiler_options=["--std=c++17", f"-I{toolkit}/include", f"-I{toolkit}/include/cccl"],
        answer=[np.cumsum(data, axis=1, dtype=np.int32), None, None, None],
    )


def matmul_job() -> tuple[dict[str, list[int]], list[str], int]:
    job = json.loads((KERNELS / "matmul" / "job.json").read_text())
    limits = {"max_threads_per_block": "1024", "max_static_shared_bytes": "49152"}
    conditions = [" ".join(limits.get(w, w) for w in text.split()) for text in job["constraints"]]
    return job["parameters"], conditions, job["variables"]["n"]


def matmul(**search: Any) -> Outcome:
    parameters, conditions, n = matmul_job()
    a, b = floats(n, n), floats(n, n)
    return tune(
        f"matmul<{', '.join(MATMUL_NAMES)}>",
        KERNELS / "matmul" / "matmul.cu",
        (n, n),
        [np.zeros_like(a), a, b, np.int32(n), np.int32(n), np.int32(n)],
        parameters,
        block_size_names=["BX", "BY"],
        grid_div_x=["BX", "TX"],
        grid_div_y=["BY", "TY"],
        defines={},
        answer=[a @ b, None, None, None, None, None],
        atol=1e-2,
        **{"restrictions": conditions} | search,
    )


def matmul_sample(count: str) -> Outcome:
    """Verified evaluations of configurations drawn at random."""
    random.seed(0)
    np.random.seed(0)
    return matmul(strategy="random_sample", strategy_options={"max_fevals": int(count)})


def matmul_listed(*keys: str) -> Outcome:
    """Verified evaluations of just these configurations."""

    def is_listed(configuration: dict[str, int]) -> bool:
        return key_of(configuration, MATMUL_NAMES) in keys

    return matmul(restrictions=is_listed)


def matmul_replay(measured: Path) -> Outcome:
    """For each strategy and seed, the distinct configurations that it evaluates, in order."""
    parameters, conditions, n = matmul_job()
    records = {
        key: dict(zip(MATMUL_NAMES, map(int, key.split(",")), strict=True))
        | {"time": us / 1000 if us else "RuntimeFailedConfig"}
        | dict.fromkeys([*COSTS, "framework_time", "strategy_time"], 0)
        for key, us in json.loads(measured.read_text())["times_us"].items()
    }
    head = {"device_name": "replay", "kernel_name": "matmul", "problem_size": [n, n]}
    space = {"tune_params_keys": MATMUL_NAMES, "tune_params": parameters, "objective": "time"}
    paths: Outcome = {}
    with tempfile.TemporaryDirectory() as directory:
        cache = Path(directory) / "cache.json"
        cache.write_text(json.dumps(head | space | {"cache": records}))
        for strategy, seed in itertools.product(STRATEGIES, range(REPLAY_SEEDS)):
            random.seed(seed)
            np.random.seed(seed)
            results, _ = kernel_tuner.tune_kernel(
                "matmul",
                "__global__ void matmul(int n) {}",
                (n, n),
                [np.int32(n)],
                parameters,
                restrictions=conditions,
                block_size_names=["BX", "BY"],
                lang="CUDA",
                quiet=True,
                cache=str(cache),
                simulation_mode=True,
                strategy=strategy,
                strategy_options={"max_fevals": 300},
                seed=seed,
            )
            keys = (key_of(result, MATMUL_NAMES) for result in results)
            paths.setdefault(strategy, []).append(list(dict.fromkeys(keys)))
    return paths


def space(t1_file: Path) -> Outcome:
    description = json.loads(t1_file.read_text())["ConfigurationSpace"]
    # The peer reads a T1 file's values with eval too.
    parameters = {p["Name"]: eval(p["Values"]) for p in description["TuningParameters"]}
    conditions = [condition["Expression"] for condition in description["Conditions"]]
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        size = Searchspace(parameters, conditions, max_threads=1024).size
        seconds.append(time.perf_counter() - start)
    return {"seconds": sorted(seconds)[2], "configurations": size}


def main() -> None:
    jobs = {
        "saxpy": lambda n: saxpy(int(n), verify=False),
        "verified_saxpy": lambda n: saxpy(int(n), verify=True),
        "convolution": convolution,
        "block_scan": block_scan,
        "matmul_sample": matmul_sample,
        "matmul_listed": matmul_listed,
        "matmul_replay": lambda path: matmul_replay(Path(path)),
        "space": lambda path: space(Path(path)),
    }
    job: Any = jobs[sys.argv[1]]
    print(json.dumps(job(*sys.argv[2:])))


if __name__ == "__main__":
    main()
