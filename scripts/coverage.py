#!/usr/bin/env python3
"""Prints the library's line coverage after the coverage preset's tests, and fails below the floor."""

import json
import subprocess
import sys
from pathlib import Path

FLOOR_PERCENT = 95
ROOT = Path(__file__).resolve().parents[1]


def line_counts() -> dict[tuple[str, int], int]:
    notes = sorted((ROOT / "build-coverage/src/CMakeFiles/clutch_core.dir").rglob("*.gcno"))
    output = subprocess.run(
        ["gcov", "--json-format", "--stdout", *notes], capture_output=True, check=True
    ).stdout
    counts: dict[tuple[str, int], int] = {}
    for report in map(json.loads, output.splitlines()):
        for file in report["files"]:
            for line in file["lines"]:
                place = (file["file"], line["line_number"])
                counts[place] = counts.get(place, 0) + line["count"]
    return {place: count for place, count in counts.items() if Path(place[0]).is_relative_to(ROOT / "src")}


def main() -> int:
    counts = line_counts()
    missed = sorted(place for place, count in counts.items() if not count)
    if "--missed" in sys.argv:
        for file in sorted({file for file, _ in missed}):
            print(Path(file).relative_to(ROOT), *(line for other, line in missed if other == file))
    percent = 100 - 100 * len(missed) / len(counts)
    print(f"{percent:.1f}% of the library's {len(counts)} lines were run")
    return 0 if percent >= FLOOR_PERCENT else 1


if __name__ == "__main__":
    sys.exit(main())
