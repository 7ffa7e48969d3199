"""The `capture` part of run.py. Its last table needs PyTorch."""

import argparse
import statistics
import sys
from collections import Counter

from processes import HERE, Finished, Programs, print_table, run


def captured(programs: Programs, *command: str) -> Finished:
    flags = ["-o", str(programs.scratch / "caps"), "--max-size", "10GB"]
    return run([str(programs.cutune_path), "capture", *flags, "--", *command])


def promises(programs: Programs) -> None:
    program = programs.built("heat_and_dust")
    rows = []
    large = programs.built("heat_and_dust", "-DSIDE=13312")
    for label, subject, cache in (
        ("2.8 GB", large, "cold"),
        ("270 MB", program, "cold"),
        ("270 MB", program, "warm"),
    ):
        capturing = captured(programs, subject)
        tuning = programs.cutune("--kernel", str(programs.scratch / "caps"), "--cache", cache)
        seconds = [capturing.seconds, tuning.seconds, capturing.seconds + tuning.seconds]
        rows.append([label, cache, *(f"{s:.2f}" for s in seconds)])
    header = ["The program's arrays", "Cache", "Capture (s)", "Tune (s)", "Both (s)"]
    print_table("Capturing and tuning", header, rows)

    before = run([program]).last_line()
    results = [r for r in tuning.document()["results"] if r["kernel"] in before]
    flags = [
        f"-D{result['kernel'].upper()}_{axis}={size}"
        for result in results
        for axis, size in zip("XY", result["best"]["block"], strict=False)
    ]
    after = run([programs.built("heat_and_dust", *flags)]).last_line()
    rows = []
    for result in results:
        name, promised = result["kernel"], result["speedup"]["ratio"]
        real = before[name] / after[name]
        blocks = ["x".join(map(str, result[role]["block"][:2])) for role in ("baseline", "best")]
        figures = [f"{promised:.3f}", f"{real:.3f}", f"{100 * (promised / real - 1):+.1f}%"]
        rows.append([name, *blocks, *figures])
    header = ["Kernel", "Its block", "Suggested", "Promised", "In the program", "Difference"]
    print_table("Speed-ups, put back into the source", header, rows)


def launch_cost(programs: Programs) -> None:
    program = programs.built("empty_launches")
    alone = statistics.median(run([program]).last_line() for _ in range(3))
    watched = statistics.median(captured(programs, program).last_line() for _ in range(3))
    row = [f"{us:.2f}" for us in (alone, watched, watched - alone)]
    print_table("A launch that is not recorded", ["Alone (µs)", "Captured (µs)", "More"], [row])


def pytorch(programs: Programs) -> None:
    script = [sys.executable, str(HERE / "torch_step.py")]
    if run(script).lines != captured(programs, *script).lines:
        raise SystemExit("capture changed the script's output")
    report = programs.cutune("--kernel", str(programs.scratch / "caps")).document()
    outcomes = [(use["symbol"], "not captured") for use in report.get("not_replayed", [])]
    for result in report["results"]:
        outcome = "same output" if "best" in result else "cannot verify"
        outcomes.append((result["captured"]["symbol"], outcome))
    counts = Counter(("elementwise" in symbol, outcome) for symbol, outcome in outcomes)
    columns = ["same output", "cannot verify", "not captured"]
    rows = [
        [label, *(str(counts[is_elementwise, outcome]) for outcome in columns)]
        for label, is_elementwise in (("Element-wise", True), ("Others", False))
    ]
    print_table("PyTorch's kernels, replayed", ["Kernels", *map(str.capitalize, columns)], rows)


def capture(programs: Programs, _: argparse.Namespace) -> None:
    promises(programs)
    launch_cost(programs)
    pytorch(programs)
