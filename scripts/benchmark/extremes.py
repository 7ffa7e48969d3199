"""The `extremes` and `memory` parts of run.py: jobs that nothing in cutune was tuned to."""

import argparse
import subprocess
import threading
from pathlib import Path

from processes import HERE, Programs, print_table

SOURCE = ["--kernel", str(HERE / "extremes.cu"), "--threads", "n"]
HUGE_SPACE = [
    *(f"--param=p{i}=range(10)" for i in range(11)),
    "--param=block_x=range(32,321,32)",
    *(f"--where=(p{i} + p{i + 1} * p{i + 2}) % 9 == {i % 3}" for i in range(0, 9, 2)),
]
JOBS = {
    "A 1 µs kernel": ["--entry", "tiny", "--set", "n=1024"],
    "A 1 s kernel": ["--entry", "slow", "--set", "n=2**24,steps=1700000"],
    "20 GB of buffers": ["--entry", "large", "--set", "n=2500000000"],
    "30 arguments": ["--entry", "wide", "--set", "n=2**22"],
    "10^12 combinations": ["--entry", "tiny", "--set", "n=2**20", "--budget", "50", *HUGE_SPACE],
}


def extremes(programs: Programs, _: argparse.Namespace) -> None:
    rows = []
    for label, flags in JOBS.items():
        run = programs.cutune(*SOURCE, *flags)
        trials, best = run.result()["trials"], run.result()["best"]["time_us"]["median"]
        verified = f"{sum(trial['status'] == 'ok' for trial in trials)} of {len(trials)}"
        rows.append([label, f"{best:.4g}", verified, f"{run.seconds:.2f}", f"{run.peak_mb:.0f}"])
    header = ["Job", "Best (µs)", "Verified", "Whole process (s)", "Peak MB"]
    print_table("Unusual jobs", header, rows)


def resident_mb(name: str) -> float:
    """Of the processes of this name."""
    table = subprocess.run(["ps", "-C", name, "-o", "rss="], capture_output=True, check=False)
    return sum(map(int, table.stdout.split())) / 1000


def gpu_mb() -> float:
    query = ["nvidia-smi", "-i", "0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return float(subprocess.check_output(query)) * 1.048576


def memory(programs: Programs, _: argparse.Namespace) -> None:
    journal = programs.scratch / "memory.jsonl"
    readings: list[tuple[int, float, float, float]] = []
    done = threading.Event()

    def watch(journal: Path) -> None:
        while not done.wait(0.25):
            used = (resident_mb("cutune"), resident_mb("cutune-worker"), gpu_mb())
            readings.append((journal.read_bytes().count(b"\n") if journal.exists() else 0, *used))

    threading.Thread(target=watch, args=(journal,), daemon=True).start()
    # 100 compiles, and 100 different launches of each.
    space = ["--param", "block_x=range(32,801,32)", "--param", "carveout=0,25,50,100"]
    space += ["--param", "V=range(100)", "--flag=-DVARIANT={V}", "--strategy", "exhaustive"]
    flags = ["--entry", "varied", "--set", "n=2**16", "--journal", str(journal), *space]
    trials = programs.cutune(*SOURCE, *flags).result()["trials"]
    done.set()
    measured = sum(trial["status"] == "ok" and "same_as" not in trial for trial in trials)
    rows = []
    for wanted in (1000, 2500, 5000, 7500, 9500):
        count, *used = min(readings, key=lambda reading: abs(reading[0] - wanted))
        rows.append([str(count), *(f"{mb:.0f}" for mb in used)])
    header = ["Trials so far", "cutune (MB)", "Worker (MB)", "GPU (MB)"]
    print_table(f"Memory over {measured} measured trials", header, rows)
