#!/usr/bin/env python3
"""What OCL_ICD_DEBUG=check costs, beside a plain run and Oclgrind. It exits with 1 if a target is missed.

Times are those of whole processes: medians of shuffled rounds, after a run that fills the driver's cache.
"""

import argparse
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
MOST_SLOWDOWN, LEAST_LEAD_OVER_OCLGRIND, MOST_GROWTH_MIB = 1.5, 20, 2


class Run(NamedTuple):
    cpu_s: float
    wall_s: float
    result: str
    peak_mib: float


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Bench:
    def __init__(self, build: Path, vendors: str, scratch: str, rounds: int) -> None:
        self.job, self.rounds = f"{scratch}/check_job", rounds
        library = build / "lib/libOpenCL.so.1"
        source = ROOT / "bench/check_job.c"
        flags = ["-O2", f"-I{build}/include", "-DCL_TARGET_OPENCL_VERSION=120"]
        subprocess.run(["cc", *flags, source, library, "-o", self.job], check=True)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("OCL_ICD", "OPENCL_"))}
        self.env.update(LD_LIBRARY_PATH=str(library.parent), OCL_ICD_VENDORS=vendors)

    def run(self, way: str, job: str, count: int) -> Run:
        command = ["oclgrind"] * (way == "oclgrind") + [self.job, job, str(count)]
        env = self.env | {"OCL_ICD_DEBUG": "check" if way == "check" else ""}
        cpu, wall = cpu_of_children(), time.monotonic()
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        if "cause:" in done.stderr:
            sys.exit(f"a false alarm:\n{done.stderr}")
        result, peak_kib = done.stdout.split()
        return Run(cpu_of_children() - cpu, time.monotonic() - wall, result, int(peak_kib) / 1024)

    def compare(self, job: str, count: int) -> tuple[Run, Run]:
        """The plain and the checked run."""
        expected = self.run("plain", job, count).result
        order = ["plain", "check"] * self.rounds
        random.shuffle(order)
        runs = [(way, self.run(way, job, count)) for way in order]
        if any(run.result != expected for _, run in runs):
            sys.exit("the results differ")

        def median(wanted: str) -> Run:
            own = [run for way, run in runs if way == wanted]
            cpu, wall = statistics.median(r.cpu_s for r in own), statistics.median(r.wall_s for r in own)
            return Run(cpu, wall, expected, max(r.peak_mib for r in own))

        return median("plain"), median("check")


def show(label: str, plain: Run, check: Run) -> None:
    print(
        f"{label}: CPU {plain.cpu_s:.2f} s plain, {check.cpu_s:.2f} s checked "
        f"({check.cpu_s / plain.cpu_s:.2f}x); "
        f"wall {plain.wall_s:.2f} s and {check.wall_s:.2f} s ({check.wall_s / plain.wall_s:.2f}x)",
        flush=True,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--vendors", default="/etc/OpenCL/vendors/pocl.icd")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--steps", type=int, default=20, help="of the compute-bound job")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.build.resolve(), options.vendors, scratch, options.rounds)
        plain, check = bench.compare("compute", options.steps)
        show(f"{options.steps} steps of 4096 bodies", plain, check)
        holds = check.cpu_s <= MOST_SLOWDOWN * plain.cpu_s
        show("20000 tiny launches", *bench.compare("launches", 20000))

        fewer, more = (bench.run("check", "objects", count).peak_mib for count in (100_000, 1_000_000))
        print(
            f"peak memory: {bench.run('plain', 'objects', 1_000_000).peak_mib:.0f} MiB plain; checked, "
            f"{fewer:.0f} MiB after 100,000 objects and {more:.0f} MiB after 1,000,000",
            flush=True,
        )
        holds &= more - fewer <= MOST_GROWTH_MIB

        if not shutil.which("oclgrind"):
            print("Oclgrind is not installed, so that comparison is left out")
            return 0 if holds else 1
        # The whole job would take Oclgrind too long. One step of it already gives a lower bound.
        simulated = bench.run("oclgrind", "compute", 1)
        lead = simulated.cpu_s / check.cpu_s
        print(f"Oclgrind: CPU {simulated.cpu_s:.0f} s for one step, {lead:.0f}x the whole checked job")
        return 0 if holds and lead >= LEAST_LEAD_OVER_OCLGRIND else 1


if __name__ == "__main__":
    sys.exit(main())
