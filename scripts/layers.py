"""Holds the layer table of docs/architecture.md against the includes under src/.

Given a build folder, it also looks for files whose objects call each other in a circle.
"""

import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

Graph = dict[str, set[str]]


def read_layers(page: Path) -> dict[str, int]:
    """Each folder's row in the table."""
    section = page.read_text().split("## Layers")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (`[^|]+)\|", section, re.MULTILINE)
    return {name: row for row, cell in enumerate(rows) for name in re.findall(r"`(\w+)`", cell)}


def read_includes(source: Path) -> Graph:
    return {
        str(path.relative_to(source)): {
            name
            for name in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
            if (source / name).is_file()
        }
        for path in source.rglob("*.[ch]")
    }


def read_calls(build: Path, source: Path) -> Graph:
    defined: dict[str, str] = {}
    used: Graph = defaultdict(set)
    objects = [str(path) for path in (build / "src").rglob("*.c.o")]
    listing = subprocess.run(["nm", "-APg", *objects], check=True, capture_output=True, text=True)
    for line in listing.stdout.splitlines():
        path, rest = line.rsplit(": ", 1)
        symbol, kind = rest.split()[:2]
        name = re.sub(r"CMakeFiles/[^/]+/", "", str(Path(path).relative_to(build / "src")))[:-2]
        if not (source / name).is_file():
            continue
        if kind == "U":
            used[name].add(symbol)
        else:
            defined[symbol] = name
    return {name: {defined[s] for s in symbols if s in defined} for name, symbols in used.items()}


def by_folder(files: Graph) -> Graph:
    folders: Graph = defaultdict(set)
    for name, others in files.items():
        folder = str(Path(name).parent)
        folders[folder] |= {str(Path(other).parent) for other in others} - {folder}
    return folders


def circle_in(graph: Graph, what: str) -> list[str]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return [f"{what} in a circle: {' -> '.join(reversed(error.args[1]))}"]
    return []


def against_table(files: Graph, layers: dict[str, int]) -> list[str]:
    folders = {name.split("/")[0] for name in files}
    unmatched = [f"{name} is not both a folder and a layer" for name in folders ^ layers.keys()]
    return unmatched or [
        f"{name} includes {other}, which is not in a layer above it"
        for name, others in files.items()
        for other in others
        if (own := name.split("/")[0]) != (used := other.split("/")[0])
        and layers[used] >= layers[own]
    ]


def twin_types(source: Path) -> list[str]:
    places: dict[str, list[str]] = defaultdict(list)
    for path in source.rglob("*.[ch]"):
        for name in re.findall(r"^(?:struct|enum) (wm_\w+) \{", path.read_text(), re.MULTILINE):
            places[name].append(str(path.relative_to(source)))
    return [f"{name} is defined in {' and '.join(at)}" for name, at in places.items() if at[1:]]


def main() -> int:
    root = Path(__file__).resolve().parent.parent
    files = read_includes(root / "src")
    faults = against_table(files, read_layers(root / "docs/architecture.md"))
    faults += circle_in(files, "files include each other")
    faults += circle_in(by_folder(files), "folders include each other")
    faults += twin_types(root / "src")
    if len(sys.argv) > 1:
        faults += circle_in(read_calls(Path(sys.argv[1]), root / "src"), "files call each other")
    for fault in sorted(faults):
        print(f"layers: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
