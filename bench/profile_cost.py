#!/usr/bin/env python3
"""Measures what `profile` and `timeline` cost, beside Intel's opencl-intercept-layer, in one run.

Each case runs once in each round, in shuffled order, on the first device that OCL_ICD_VENDORS
gives. The table has the medians, which compare only within one run.
"""

import argparse
import os
import random
import statistics
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Case:
    work: str
    title: str
    variables: dict[str, str]
    # A file that the tool writes must hold this, which shows that the tool did its work.
    proof: bytes = b""
    samples: list[list[float]] = field(default_factory=list)


def make_cases(loader: Path, intercept: Path | None) -> list[Case]:
    def ours(word: str) -> dict[str, str]:
        return {"OCL_ICD_DEBUG": word, "OCL_ICD_DEBUG_FILE": "log"}

    def theirs(*controls: str) -> dict[str, str]:
        basics = {"LD_PRELOAD": str(intercept), "CLI_OpenCLFileName": str(loader)}
        return basics | {f"CLI_{control}": "1" for control in controls}

    cases = [
        Case("launch", "plain", {}),
        Case("own", "the program times itself", {}),
        Case("launch", "`profile`", ours("profile"), b"tiny"),
        Case("launch", "`timeline`", ours("timeline"), b'"cat":"kernel"'),
        Case("call", "plain", {}),
        Case("call", "`profile`", ours("profile"), b"peak"),
        Case("call", "`timeline`", ours("timeline"), b"clSetKernelArg"),
    ]
    if intercept:
        both = theirs("ChromeCallLogging", "ChromePerformanceTiming")
        cases += [
            Case("launch", "intercept layer, device timing", theirs("DevicePerformanceTiming"), b"tiny"),
            Case("launch", "intercept layer, Chrome calls and device", both, b"tiny"),
            Case("call", "intercept layer, device timing", theirs("DevicePerformanceTiming")),
            Case("call", "intercept layer, Chrome calls", theirs("ChromeCallLogging"), b"clSetKernelArg"),
        ]
    return sorted(cases, key=lambda case: case.work == "call")


def measure(case: Case, program: Path, loader: Path, count: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        places = {"LD_LIBRARY_PATH": str(loader.parent), "CLI_DumpDir": folder}
        environment = os.environ | places | case.variables
        command = [str(program), case.work, str(count * 5 if case.work == "call" else count)]
        done = subprocess.run(
            command, env=environment, cwd=folder, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise SystemExit(f"{case.title} failed:\n{done.stderr}")
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        if case.proof and not any(case.proof in path.read_bytes() for path in files):
            raise SystemExit(f"{case.title} left no sign of its work")
    return [float(figure) for figure in done.stdout.splitlines()[0].split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--intercept", type=Path, help="the intercept layer's libOpenCL.so")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--launches", type=int, default=20000)
    options = parser.parse_args()
    loader = options.build.resolve() / "lib" / "libOpenCL.so.1"
    program = options.build.resolve() / "bench" / "profile_measure"
    cases = make_cases(loader, options.intercept and options.intercept.resolve())

    shuffler = random.Random(1)
    for _ in range(options.rounds):
        for case in shuffler.sample(cases, len(cases)):
            case.samples.append(measure(case, program, loader, options.launches))

    print("| work | tool | wall time, ns | best wall time, ns | CPU time, ns |\n|---|---|--:|--:|--:|")
    for case in cases:
        wall, cpu = zip(*case.samples, strict=True)
        work = "`clSetKernelArg`" if case.work == "call" else "a launch"
        figures = statistics.median(wall), min(wall), statistics.median(cpu)
        print(f"| {work} | {case.title} | " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |")


if __name__ == "__main__":
    main()
