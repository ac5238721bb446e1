#!/usr/bin/env python3
"""Fails if a file of src/ includes one from a later folder, which keeps the folders free of cycles."""

import re
import sys
from pathlib import Path

ORDER = ["base", "bridge", "os", "api", "record", "config", "discover", "dispatch", "loader", "tools", "cli"]
# The tools are also built as a layer for other loaders, so they may use nothing of the core but these.
FOR_TOOLS = ("base/", "os/", "api/", "record/log.h", "record/topics.h", "tools/")
# These lists are plain data, which the core needs before it loads any tool.
FOR_ALL = ("tools/words.h", "tools/variables.h")


def may_include(folder: str, header: str) -> bool:
    if header in FOR_ALL:
        return True
    if folder == "tools":
        return header.startswith(FOR_TOOLS)
    return header.split("/")[0] in ORDER[: ORDER.index(folder) + 1]


def faults(source: Path) -> list[str]:
    found = []
    for file in sorted(source.rglob("*.[chS]")):
        folder = file.relative_to(source).parts[0]
        if folder not in ORDER:
            found.append(f"{file}: {folder} has no place in the order of folders")
            continue
        for header in re.findall(r'^\s*#\s*include "(.+)"', file.read_text(), re.MULTILINE):
            if ".." in header or not may_include(folder, header):
                found.append(f"{file}: {folder} may not include {header}")
    return found


def main() -> int:
    found = faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "src")
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
