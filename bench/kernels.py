#!/usr/bin/env python3
"""What the checks inside kernels cost, beside a plain run and Oclgrind. It fails if a target is missed.

A launch's time includes the wait for it. `bounds` is the quickest launch, and `all` is the mean of all but
the first, so that it has the thorough launches and the second build in it. A build is timed with its first
launch, since some drivers compile only then, and with empty caches. Oclgrind gets a smaller input, and so
does the run that it is held to.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
MOST_SLOWDOWN, LEAST_LEAD_OVER_OCLGRIND, MOST_ADDED_BUILDS = 3, 100, 2
# The side of each kernel's input, and of the one that Oclgrind gets.
SIDES = {"saxpy": (2048, 256), "stencil": (2048, 256), "product": (256, 64), "reduction": (1024, 128)}


class Run(NamedTuple):
    checksum: float
    first_s: float
    quickest_s: float
    mean_s: float


class Bench:
    def __init__(self, build: Path, vendors: str, scratch: str) -> None:
        self.scratch, self.job = scratch, f"{scratch}/kernels_job"
        library = build / "lib/libOpenCL.so.1"
        flags = ["-O2", "-w", f"-I{build}/include", "-DCL_TARGET_OPENCL_VERSION=120"]
        subprocess.run(["cc", *flags, ROOT / "bench/kernels_job.c", library, "-o", self.job], check=True)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("OCL_ICD", "OPENCL_"))}
        libraries = os.pathsep.join(filter(None, [str(library.parent), os.environ.get("LD_LIBRARY_PATH")]))
        self.env.update(LD_LIBRARY_PATH=libraries, OCL_ICD_VENDORS=vendors, XDG_CACHE_HOME=scratch)

    def run(self, way: str, kernel: str, side: int, launches: int) -> Run:
        command = [self.job, str(ROOT / "bench/kernels.cl"), kernel, str(side), str(launches)]
        empty = tempfile.mkdtemp(dir=self.scratch)
        env = self.env | {"POCL_CACHE_DIR": empty, "CUDA_CACHE_PATH": empty, "MESA_SHADER_CACHE_DIR": empty}
        if way == "oclgrind":
            command = ["oclgrind", "--data-races", *command]
        elif way != "plain":
            env |= {"OCL_ICD_DEBUG": "check", "OCL_ICD_DEBUG_FORMAT": "json", "OCL_ICD_CHECK_KERNELS": way}
            # The driver's macros are asked for once on a machine, so they stay. The rewriting does not.
            for entry in Path(self.scratch).glob("clutch/kernels/*"):
                if "clutch-rewrite" in entry.read_text():
                    entry.unlink()
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        is_checked = '"launches","why":""' in done.stderr
        if '"cause"' in done.stderr or is_checked != (way in ("bounds", "all")):
            sys.exit(f"{kernel} was accused, or not checked:\n{done.stderr}")
        return Run(*map(float, done.stdout.split()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, nargs="?", default=ROOT / "build")
    parser.add_argument(
        "--vendors", default="/etc/OpenCL/vendors/pocl.icd", help="the driver, as in OCL_ICD_VENDORS"
    )
    parser.add_argument("--launches", type=int, default=50)
    parser.add_argument("--scale", type=int, default=1, help="multiplies each side; a GPU needs 4 or more")
    parser.add_argument("--no-oclgrind", action="store_true")
    options = parser.parse_args()
    slowdowns, builds, leads = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.build.resolve(), options.vendors, scratch)
        bench.run("bounds", "saxpy", 16, 2)
        print("            plain ms  bounds     all  build s  +bounds   +all  Oclgrind")
        for kernel, (side, small_side) in SIDES.items():
            ways = ("plain", "bounds", "all")
            plain, bounds, every = (
                bench.run(way, kernel, side * options.scale, options.launches) for way in ways
            )
            if not plain.checksum == bounds.checksum == every.checksum:
                sys.exit(f"{kernel} gave another result when it was checked")
            slowdowns.append(bounds.quickest_s / plain.quickest_s)
            builds.append(every.first_s / plain.first_s - 1)
            lead = "-"
            if shutil.which("oclgrind") and not options.no_oclgrind:
                simulated = bench.run("oclgrind", kernel, small_side, 2).quickest_s
                leads.append(simulated / bench.run("bounds", kernel, small_side, 10).quickest_s)
                lead = f"{leads[-1]:.0f}x"
            print(
                f"{kernel:10} {plain.quickest_s * 1e3:9.3f} {slowdowns[-1]:6.2f}x",
                f"{every.mean_s / plain.mean_s:6.1f}x {plain.first_s:8.2f}",
                f"{bounds.first_s / plain.first_s - 1:7.1f}x {builds[-1]:5.1f}x {lead:>9}",
                flush=True,
            )
    mean, added = statistics.geometric_mean(slowdowns), statistics.median(builds)
    print(
        f"bounds cost {mean:.2f} times a plain launch; the median build adds {added:.1f} times its own time"
    )
    return int(
        mean > MOST_SLOWDOWN or added > MOST_ADDED_BUILDS or any(x < LEAST_LEAD_OVER_OCLGRIND for x in leads)
    )


if __name__ == "__main__":
    sys.exit(main())
