#!/usr/bin/env python3
"""What `clutch check` costs, beside a plain run. It exits with 1 if a target is missed.

Each time is the CPU time of a job's loop, in all its threads: the median of shuffled rounds, after a run that
fills the driver's cache.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parent
PARTS = ("launches", "openmm", "compute", "growth", "deep")
MOST_SLOWDOWN = 4
# For ten times the size. The room above ten is for the caches that a larger job outgrows.
MOST_GROWTH = 15
# Memory that grows by less than this is taken as constant.
NEGLIGIBLE_MIB = 2
WAYS = {
    "plain": ["run"],
    "check": ["check"],
    "check --kernels none": ["check", "--kernels", "none"],
    "check --deep": ["check", "--deep"],
}


class Run(NamedTuple):
    result: str
    cpu_s: float
    grown_mib: float


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        build = options.build.resolve()
        self.clutch, self.job, self.report = (
            build / "bin/clutch",
            scratch / "check_job",
            scratch / "report.json",
        )
        self.rounds: int = options.rounds
        self.misses: list[str] = []
        flags = [
            "-O2",
            f"-I{build}/include",
            "-DCL_TARGET_OPENCL_VERSION=200",
            "-DCL_USE_DEPRECATED_OPENCL_1_2_APIS",
        ]
        subprocess.run(
            ["cc", *flags, BENCH / "check_job.c", build / "lib/libOpenCL.so.1", "-o", self.job], check=True
        )
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("OCL_ICD", "OPENCL_"))}
        self.env["OCL_ICD_VENDORS"] = options.vendors
        self.env.setdefault("POCL_MAX_PTHREAD_COUNT", "1")

    def run(self, way: str, job: list[str]) -> Run:
        report = [] if way == "plain" else ["--output", str(self.report)]
        command = [str(self.clutch), *WAYS[way], *report, "--", *job]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        if report and not json.loads(self.report.read_text())["processes"]:
            sys.exit(f"{' '.join(command)} checked no process")
        result, cpu_s, before_kib, after_kib = done.stdout.splitlines()[-1].split()
        return Run(result, float(cpu_s), (int(after_kib) - int(before_kib)) / 1024)

    def measure(self, job: list[str], ways: list[str], warms_up: bool = True) -> dict[str, Run]:
        for way in ways if warms_up else []:
            self.run(way, job)
        order = ways * self.rounds
        runs = [(way, self.run(way, job)) for way in random.sample(order, len(order))]
        if len({run.result for _, run in runs}) > 1:
            sys.exit(f"the results of {' '.join(job)} differ: {runs}")

        def median(wanted: str) -> Run:
            results, cpu_s, grown_mib = zip(*(run for way, run in runs if way == wanted), strict=True)
            return Run(results[0], statistics.median(cpu_s), statistics.median(grown_mib))

        return {way: median(way) for way in ways}

    def own(self, name: str, count: int) -> list[str]:
        return [str(self.job), name, str(count)]

    def slowdown(self, title: str, job: list[str], count: int, has_target: bool = True) -> None:
        runs = self.measure([*job, str(count)], ["plain", "check", "check --kernels none"])
        ratios = {way: run.cpu_s / runs["plain"].cpu_s for way, run in runs.items()}
        cells = (f"{run.cpu_s / count * 1e6:,.1f} ({ratios[way]:.1f}x)" for way, run in runs.items())
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
        if has_target and ratios["check"] > MOST_SLOWDOWN:
            self.misses.append(
                f"{title} takes {ratios['check']:.1f} times as long, and may take {MOST_SLOWDOWN}"
            )

    def growth(self, title: str, name: str, count: int) -> None:
        small, large = (
            self.measure(self.own(name, n), ["plain", "check"], False) for n in (count, 10 * count)
        )
        cells = (
            f"{runs[way].cpu_s:.3f} s, {runs[way].grown_mib:.0f} MiB"
            for way in small
            for runs in (small, large)
        )
        print(f"| {count:,} {title} | {' | '.join(cells)} |", flush=True)
        if large["check"].cpu_s > MOST_GROWTH * small["check"].cpu_s:
            self.misses.append(f"the time of {title} grows out of proportion")
        if large["check"].grown_mib > MOST_GROWTH * max(small["check"].grown_mib, NEGLIGIBLE_MIB):
            self.misses.append(f"the memory of {title} grows out of proportion")


def has_openmm(python: str) -> bool:
    return subprocess.run([python, "-c", "import openmm"], capture_output=True, check=False).returncode == 0


def measure_parts(bench: Bench, parts: list[str], python: str) -> None:
    print("| CPU time, in us | plain | `check` | `check --kernels none` |\n|---|--:|--:|--:|")
    if "launches" in parts:
        bench.slowdown("a tiny launch with two buffers", [str(bench.job), "launches"], 20000)
    if "openmm" in parts and has_openmm(python):
        bench.slowdown("a step of OpenMM with 64 atoms", [python, str(BENCH / "check_openmm.py")], 500)
    elif "openmm" in parts:
        print(f"| OpenMM is left out, since {python} lacks it | | | |")
    if "compute" in parts:
        bench.slowdown("a step of 4,096 bodies", [str(bench.job), "compute"], 6, has_target=False)
    if "growth" in parts:
        print("\n| CPU time, and growth of memory | plain | ten times | `check` | ten times |")
        print("|---|--:|--:|--:|--:|")
        bench.growth("tiny launches", "launches", 10000)
        bench.growth("objects, released at once", "objects", 50000)
        bench.growth("live buffers", "buffers", 6000)
        bench.growth("live SVM allocations", "svm", 6000)
    if "deep" in parts:
        runs = bench.measure(bench.own("launches", 200), ["plain", "check --deep"])
        ratio = runs["check --deep"].cpu_s / runs["plain"].cpu_s
        print(f"\n`--deep` takes {ratio:,.0f} times as long for a tiny launch")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    parser.add_argument("--vendors", default="/etc/OpenCL/vendors/pocl.icd")
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has OpenMM")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", action="append", choices=PARTS, help="`deep` runs only if it is named")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        measure_parts(bench, options.only or [part for part in PARTS if part != "deep"], options.python)
    for miss in bench.misses:
        print(f"missed: {miss}")
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
