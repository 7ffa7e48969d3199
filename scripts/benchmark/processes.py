"""Runs cutune, the peer and the yardsticks as whole processes, and times them."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BUILT_CUTUNE = HERE.parents[1] / "build" / "cutune"
DIRECTORY_VARIABLES = ("XDG_CACHE_HOME", "XDG_STATE_HOME", "CUDA_CACHE_PATH")


@dataclass
class Finished:
    seconds: float
    peak_mb: float
    lines: list[str]

    def document(self) -> Any:
        return json.loads("\n".join(self.lines))

    def result(self) -> Any:
        return self.document()["results"][0]

    def last_line(self) -> Any:
        return json.loads(self.lines[-1])


def print_table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |", flush=True)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def watch_memory(process: subprocess.Popen[str], peaks: list[float]) -> None:
    """getrusage would count the process's children too."""
    while process.returncode is None:
        try:
            status = Path(f"/proc/{process.pid}/status").read_text()
        except OSError:
            return
        peaks += [int(line.split()[1]) / 1000 for line in status.splitlines() if "VmHWM" in line]
        time.sleep(0.002)


def run(command: list[str], cache: Path | None = None) -> Finished:
    """Every compile cache, the driver's too, is in `cache`, or else empty."""
    with tempfile.TemporaryDirectory() as empty:
        directory = str(cache or empty)
        environment = os.environ | dict.fromkeys(DIRECTORY_VARIABLES, directory)
        peaks = [0.0]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        threading.Thread(target=watch_memory, args=(process, peaks)).start()
        output, _ = process.communicate()
        seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(command)} ended with status {process.returncode}")
    return Finished(seconds, max(peaks), output.splitlines())


@dataclass
class Programs:
    cutune_path: Path
    scratch: Path

    def cutune(self, *arguments: str, cache: Path | None = None) -> Finished:
        return run([str(self.cutune_path), *arguments, "--json"], cache)

    def peer(self, *arguments: str) -> Finished:
        return run([sys.executable, str(HERE / "peer.py"), *arguments])

    def built(self, name: str, *flags: str) -> str:
        """The program of this name's .cu file, compiled once for each set of flags."""
        program = self.scratch / "".join([name, *flags])
        if not program.exists():
            # Unlike -arch=native, this embeds the PTX that verifying a capture needs.
            capability = self.cutune("devices").document()["devices"][0]["compute_capability"]
            options = ["-O2", "-std=c++17", f"-arch=sm_{capability.replace('.', '')}", *flags]
            run(["nvcc", *options, "-o", str(program), str(HERE / f"{name}.cu")])
        return str(program)

    def yardstick(self, name: str, *arguments: str) -> Finished:
        return run([self.built(name), *arguments])
