#!/usr/bin/env python3
"""Fails if a file of src/ includes one that comes later, so that the source has no circles."""

from __future__ import annotations

import re
import sys
from pathlib import Path, PurePosixPath

# The parts of each of these folders, in their order. A part is a folder, or a file without its extension.
# Parts that are joined by + may include each other.
ORDERS = {
    "": "base bridge os api record config discover dispatch loader tools rewrite cli",
    "discover": """icd_text probe_cache trust entry folder search locate isolation builds pocl state stage
                   selection library driver table platform visible listing plain clashes admission
                   rehearsal rivals probe discovery""",
    "tools": "words variables list place call+tool+unknown+model report rules observe guard device layer",
    "cli": """common+system json usage drivers user_folder system_folder linux examine witness like job
              vendors run check profile adopt bundle doctor elsewhere main""",
    "cli/linux": "files elf_image elf_stub linking python owners clashes in_use run_folder impose",
    "cli/examine": "messages seen plan transcript survey kernel_test properties pretence examine",
    "cli/doctor": "fix checkup machine attempt target causes steps report apply subcommands",
}
# The tools are also built as a layer for other loaders, and the rewriter is a program of its own. They may
# use nothing else of the source than this.
LIMITS = {
    "tools": ("base/", "os/", "api/", "record/log.h", "record/topics.h", "tools/"),
    "rewrite": ("base/", "os/", "rewrite/", "tools/device/"),
}
# The tools declare their words and variables in these lists, which include nothing. Any file may expand them.
LISTS = ("tools/words.h", "tools/variables.h")


def ranks(file: str) -> dict[str, int | None]:
    """For each ordered folder that holds the file, the rank of its part there, or None if it has none."""
    names = PurePosixPath(file).with_suffix("").parts
    found: dict[str, int | None] = {}
    for depth, name in enumerate(names):
        folder = "/".join(names[:depth])
        if folder in ORDERS:
            order = [group.split("+") for group in ORDERS[folder].split()]
            found[folder] = next((rank for rank, group in enumerate(order) if name in group), None)
    return found


def may_include(file: str, header: str) -> bool:
    if header in LISTS:
        return True
    if ".." in header or not header.startswith(LIMITS.get(file.split("/")[0], "")):
        return False
    own = ranks(file)
    for folder, rank in ranks(header).items():
        if rank is None or (folder in own and rank > (own[folder] or 0)):
            return False
    return True


def faults(source: Path) -> list[str]:
    found = []
    for path in sorted(source.rglob("*.[chS]")):
        file = path.relative_to(source).as_posix()
        if None in ranks(file).values():
            found.append(f"{path}: it has no place in the order; add it to {Path(__file__).name}")
        folder = PurePosixPath(file).parent
        headers = re.findall(r'^\s*#\s*include "(.+)"', path.read_text(), re.MULTILINE)
        found += [
            f"{path}: {folder} may not include {header}"
            for header in headers
            if not may_include(file, header)
        ]
    return found


def main() -> int:
    found = faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "src")
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
