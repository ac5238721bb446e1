#!/usr/bin/env python3
"""Breaks the core or the tools in random ways, one at a time, and says which breakages the tests let pass.

It works on a copy of the committed source, in build-mutate/. A breakage that passes is either a hole in the
tests or makes no difference.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Part:
    files: list[str]  # These are patterns below src/.
    suites: list[str]  # The quick ones come first, since the first failure ends a round.


CORE_FOLDERS = ["base", "os/linux", "os/posix", "record", "config", "discover", "dispatch", "loader"]
CORE_SUITES = "search dispatch layers trust choice core released trace unit unix probe"
TOOL_SUITES = "trace causes extensions guards hazards like generated check profile kernels check_command"
PARTS = {
    "core": Part([f"{folder}/*.c" for folder in CORE_FOLDERS], CORE_SUITES.split()),
    "tools": Part(["tools/**/*.c"], TOOL_SUITES.split()),
}
BREAKAGES = [
    (r"^(\s+(?:else )?if \()(.*\))$", r"\g<1>0 && (\2)"),
    (r"^(\s+)(?!return|break|continue)[a-z_]+\(.*\);$", r"\1;"),
    (r"^(.*) && (.*)$", r"\1 || \2"),
]


@dataclass
class Breakage:
    file: Path
    line: int
    text: str


def all_breakages(source: Path, part: Part) -> list[Breakage]:
    return [
        Breakage(file, number, re.sub(pattern, replacement, line))
        for files in part.files
        for file in sorted((source / "src").glob(files))
        for number, line in enumerate(file.read_text().splitlines())
        for pattern, replacement in BREAKAGES
        if re.match(pattern, line)
    ]


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def outcome(build: Path, part: Part) -> str | None:
    """The suite that fails, "nothing" if none does, or None if the source does not compile."""
    if not succeeds("cmake", "--build", build):
        return None
    failing = (
        suite
        for suite in part.suites
        if not succeeds("ctest", "--test-dir", build, "--timeout", "150", "-R", f"^{suite}$")
    )
    return next(failing, "nothing")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--part", choices=PARTS, default="core")
    parser.add_argument("--files", help="a pattern below src/, to break only some of the part's files")
    options = parser.parse_args()
    part = PARTS[options.part]
    part = Part([options.files], part.suites) if options.files else part
    source, build = ROOT / "build-mutate/source", ROOT / "build-mutate/build"
    shutil.rmtree(source, ignore_errors=True)
    subprocess.run(["git", "clone", "-q", ROOT, source], check=True)
    pocl = f"-DCLUTCH_BUNDLE_POCL={'ON' if options.part == 'tools' else 'OFF'}"
    subprocess.run(["cmake", "-S", source, "-B", build, pocl, "--log-level=ERROR"], check=True)
    if outcome(build, part) != "nothing":
        sys.exit("the tests must pass before anything is broken")

    breakages = all_breakages(source, part)
    random.Random(options.seed).shuffle(breakages)
    results: list[str] = []
    while len(results) < options.count:
        breakage = breakages.pop()
        original = breakage.file.read_text()
        lines = original.splitlines()
        before, lines[breakage.line] = lines[breakage.line].strip(), breakage.text
        breakage.file.write_text("\n".join(lines) + "\n")
        caught_by = outcome(build, part)
        breakage.file.write_text(original)
        if caught_by:
            results.append(caught_by)
            place = f"{breakage.file.relative_to(source)}:{breakage.line + 1}"
            print(f"caught by {caught_by}: {place}: {before}  ->  {breakage.text.strip()}", flush=True)
    print(f"{results.count('nothing')} of {len(results)} breakages passed the tests")
    return 0


if __name__ == "__main__":
    sys.exit(main())
