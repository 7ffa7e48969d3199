"""Fails if a file in src/ includes a header of a layer that it may not depend on."""

import re
import sys
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).resolve().parents[1] / "src"
INCLUDE_PATTERN = re.compile(r'^#include "([^"]+/[^"]+)"', re.MULTILINE)

# A layer may include these layers, and all that they may include.
DEPENDENCIES: dict[str, list[str]] = {
    "plugin": [],
    "support": [],
    "binary": ["support"],
    "core": ["support"],
    "space/expr": ["core"],
    "space/solver": ["space/expr"],
    "search": ["space/solver"],
    "formats": ["space/solver"],
    "analysis": ["formats", "search"],
    "report": ["analysis"],
    "compiler": ["binary", "core"],
    "job": ["compiler", "formats"],
    "device/api": ["binary", "plugin", "space/expr"],
    "device/worker": ["device/api"],
    "device/cuda": ["device/api"],
    "tuning": ["analysis", "device/worker", "job"],
    "api": ["report", "tuning"],
    "inject": ["binary", "formats"],
    "tools/cli": ["api"],
    "tools/compiler": ["compiler"],
    "tools/inspect": ["device/api"],
    "tools/worker": ["device/cuda", "device/worker"],
}


def find_layer(path: str) -> str | None:
    return next((layer for layer in DEPENDENCIES if path.startswith(layer + "/")), None)


def list_allowed_layers(layer: str) -> set[str]:
    return {layer}.union(*map(list_allowed_layers, DEPENDENCIES[layer]))


def find_violations(path: str, text: str) -> list[str]:
    layer = find_layer(path)
    if layer is None:
        return [f"src/{path} is in no layer of {Path(__file__).name}"]
    allowed_layers = list_allowed_layers(layer)
    return [
        f"src/{path} includes {header}, which {layer} may not depend on"
        for header in INCLUDE_PATTERN.findall(text)
        if find_layer(header) not in allowed_layers
    ]


def main() -> None:
    violations = [
        violation
        for path in sorted(SOURCE_DIRECTORY.rglob("*"))
        if path.suffix in (".h", ".cpp", ".cu")
        for violation in find_violations(str(path.relative_to(SOURCE_DIRECTORY)), path.read_text())
    ]
    sys.exit("\n".join(violations) or 0)


if __name__ == "__main__":
    main()
