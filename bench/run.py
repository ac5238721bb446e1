#!/usr/bin/env python3
"""Measures Clutch beside other loaders, in one run, and prints Markdown tables.

Instructions are counted by valgrind (or by qemu, with --emulator) and repeat exactly. Times are
medians of interleaved runs, and compare only within one run.
"""

import argparse
import glob
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

Environment = dict[str, str]
SCENARIOS = {
    "one ICD1 driver": ([1], 0),
    "third of three": ([1, 1, 1], 2),
    "ICD2 driver": ([2], 0),
    "beside an ICD2 driver": ([1, 2], 0),
}


@dataclass
class Bench:
    build: Path
    work: Path
    loaders: dict[str, str]
    emulator: list[str]

    def install(self, kinds: Sequence[int]) -> tuple[Environment, list[str]]:
        """Makes a vendors folder with an idle driver of each ICD version."""
        folder = Path(tempfile.mkdtemp(dir=self.work))
        (folder / "vendors").mkdir()
        drivers = [str(folder / f"idle{number}.so") for number in range(len(kinds))]
        for number, (kind, driver) in enumerate(zip(kinds, drivers, strict=True)):
            shutil.copy(self.build / "bench" / f"idle_icd{kind}.so", driver)
            (folder / "vendors" / f"{number:04}.icd").write_text(driver + "\n")
        return {
            "OCL_ICD_VENDORS": f"{folder}/vendors/",
            "HOME": str(folder),
            "PATH": os.environ["PATH"],
        }, drivers

    def run(self, env: Environment, *words: object, prefix: Sequence[str] = ()) -> list[float]:
        """Runs `measure` with its stderr in a file. Gives [] if the loader cannot do it."""
        command = [*prefix, str(self.build / "bench" / "measure"), *map(str, words)]
        with (self.work / "stderr").open("w") as log:
            done = subprocess.run(
                command, env=env, stdout=subprocess.PIPE, stderr=log, text=True, check=False
            )
        return [float(word) for word in done.stdout.split()] if done.returncode == 0 else []

    def instructions(self, env: Environment, loader: str, index: int, *direct: str) -> float:
        """Per call: the difference between two runs of different lengths."""
        counter = (
            [*self.emulator, "-singlestep", "-d", "exec,nochain"]
            if self.emulator
            else ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
        )
        totals = []
        for count in (10_000, 20_000):
            if not self.run(env, "call", loader, index, count, *direct, prefix=counter):
                return float("nan")
            log = (self.work / "stderr").read_text()
            totals.append(
                log.count("Trace ") if self.emulator else int(re.findall(r"Collected : (\d+)", log)[0])
            )
        return (totals[1] - totals[0]) / 10_000

    def medians(self, rounds: int, jobs: Mapping[str, Callable[[], list[float]]]) -> dict[str, list[float]]:
        samples: dict[str, list[list[float]]] = {name: [] for name in jobs}
        shuffler = random.Random(0)  # what ran just before leaves its mark in the caches
        for _ in range(rounds):
            for name in shuffler.sample(list(jobs), len(jobs)):
                samples[name].append(jobs[name]())
        return {
            name: [statistics.median(column) for column in zip(*rows, strict=True)]
            for name, rows in samples.items()
        }


def print_table(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[str]]) -> None:
    print(f"| {title} | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for name, cells in rows.items():
        print(f"| {name} | " + " | ".join(cells) + " |")
    print(flush=True)


def calls(bench: Bench) -> None:
    ours = bench.loaders["Clutch"]
    plain, _ = bench.install([1])
    floor = bench.instructions(plain, ours, 0, "direct")
    rows = {}
    for name, (kinds, index) in SCENARIOS.items():
        env, _ = bench.install(kinds)
        counts = [bench.instructions(env, loader, index) - floor for loader in bench.loaders.values()]
        rows[name] = [f"{count:.1f}".replace("nan", "cannot") for count in counts]
    print_table("instructions added to a call", list(bench.loaders), rows)


def times(bench: Bench) -> None:
    env, _ = bench.install([1])
    rows = {}
    for name, extra, count in (
        ("off", {}, 10_000_000),
        ("`OCL_ICD_DEBUG=4`, stderr in a file", {"OCL_ICD_DEBUG": "4"}, 20_000),
    ):
        jobs = {
            label: partial(bench.run, {**env, **extra}, "call", loader, 0, count)
            for label, loader in bench.loaders.items()
        }
        rows[name] = [f"{found[0]:.1f}" for found in bench.medians(61, jobs).values()]
    direct = bench.medians(
        61, {"": partial(bench.run, env, "call", bench.loaders["Clutch"], 0, 10_000_000, "direct")}
    )
    print_table(f"ns a call (the driver alone: {direct[''][0]:.1f})", list(bench.loaders), rows)


def start(bench: Bench) -> None:
    rows = {}
    for count, rounds in ((1, 301), (10, 101), (100, 31)):
        env, libraries = bench.install([1] * count)
        jobs = {label: partial(bench.run, env, "start", loader) for label, loader in bench.loaders.items()}
        jobs["probe"] = partial(bench.run, {**env, "OCL_ICD_PROBE": "1"}, "start", bench.loaders["Clutch"])
        jobs["floor"] = partial(bench.run, env, "open", *libraries)
        found = bench.medians(rounds, jobs)
        floor = found.pop("floor")[0]
        if any(row[1] != count for row in found.values()):
            sys.exit(f"a loader did not list all {count} drivers: {found}")
        rows[str(count)] = [
            f"{floor / 1000:.0f}",
            *(f"{(row[0] - floor) / 1000:+.0f}" for row in found.values()),
        ]
    columns = ["dlopen alone", *bench.loaders, "Clutch, `OCL_ICD_PROBE=1` remembered"]
    print_table("first `clGetPlatformIDs`, µs, by drivers", columns, rows)


def first_call_instructions(bench: Bench, loader: str, vendors: str) -> int:
    counter = [
        "valgrind",
        "--tool=callgrind",
        "--callgrind-out-file=/dev/null",
        "--toggle-collect=measure_start",
    ]
    env = {"OCL_ICD_VENDORS": vendors, "HOME": str(bench.work), "PATH": os.environ["PATH"]}
    if bench.run(env, "start", loader, prefix=counter)[1:2] in ([], [0]):
        sys.exit(f"{loader} found no platform in {vendors}")
    return int(re.findall(r"Collected : (\d+)", (bench.work / "stderr").read_text())[0])


def drivers(bench: Bench) -> None:
    """On the system's own drivers, each alone and then all together."""
    files = sorted(Path("/etc/OpenCL/vendors").glob("*.icd"))
    rows = {}
    for chosen in [[file] for file in files] + [files] * (len(files) > 1):
        folder = tempfile.mkdtemp(dir=bench.work)
        for file in chosen:
            shutil.copy(file, folder)
        # The peers load a folder in the order in which it lists its files, so Clutch is given that order.
        in_order = ":".join(f"{folder}/{name}" for name in os.listdir(folder))
        counts = [
            first_call_instructions(bench, loader, in_order if label == "Clutch" else folder)
            for label, loader in bench.loaders.items()
        ]
        ratio = f"{counts[0] / counts[1]:.3f}" if len(counts) > 1 else ""
        rows[", ".join(file.stem for file in chosen)] = [*(f"{count / 1e6:.1f}" for count in counts), ratio]
    print_table("first call, millions of instructions", [*bench.loaders, "Clutch / the first peer"], rows)


def isolation(bench: Bench) -> None:
    """What OCL_ICD_ISOLATE adds: to a call, and to the start of the system's drivers."""
    ours = bench.loaders["Clutch"]
    modes: dict[str, Environment] = {"as usual": {}, "isolated": {"OCL_ICD_ISOLATE": "*"}}
    idle, _ = bench.install([1])
    floor = bench.instructions(idle, ours, 0, "direct")
    counts = [bench.instructions(idle | mode, ours, 0) - floor for mode in modes.values()]
    rows = {"instructions added to a call": [f"{count:.0f}" for count in counts]}
    files = sorted(Path("/etc/OpenCL/vendors").glob("*.icd"))
    for chosen in [[file] for file in files] + [files] * (len(files) > 1):
        env = idle | {"OCL_ICD_VENDORS": ":".join(map(str, chosen))}
        jobs = {name: partial(bench.run, env | mode, "start", ours) for name, mode in modes.items()}
        rows["first call, " + ", ".join(file.stem for file in chosen)] = [
            f"{ns / 1e6:.0f} ms, {kib / 1024:.0f} MiB" for ns, _, kib in bench.medians(21, jobs).values()
        ]
    print_table("cost", list(modes), rows)


def size(bench: Bench) -> None:
    cells = []
    for loader in bench.loaders.values():
        subprocess.run(["strip", "-o", bench.work / "stripped", loader], check=True)
        cells.append(f"{(bench.work / 'stripped').stat().st_size / 1024:.0f}")
    print_table("size", list(bench.loaders), {"stripped, KiB": cells})


def real(bench: Bench) -> None:
    """On the drivers that OCL_ICD_VENDORS names, such as a GPU's."""
    env = dict(os.environ)
    rows = {}
    for name, scale, verb, extra in (
        ("first `clGetPlatformIDs`, ms", 1e6, "start", []),
        ("`clGetDeviceInfo`, ns", 1, "query", [10_000_000]),
    ):
        jobs = {
            label: partial(bench.run, env, verb, loader, *extra) for label, loader in bench.loaders.items()
        }
        rows[name] = [f"{found[0] / scale:.2f}" for found in bench.medians(15, jobs).values()]
    print_table("real driver", list(bench.loaders), rows)


def main() -> None:
    parts = {part.__name__: part for part in (calls, times, drivers, start, size, real, isolation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", metavar="NAME=LIBRARY", help="default: the system's loader")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--only", default="calls,times,drivers,start,size", help="any of " + ",".join(parts))
    parser.add_argument("--emulator", default="", help="the qemu command for a cross build")
    options = parser.parse_args()
    build = options.build.resolve()
    system = (
        [] if options.emulator else [f"system={path}" for path in glob.glob("/usr/lib/*/libOpenCL.so.1")[:1]]
    )
    loaders = {
        "Clutch": str(build / "lib" / "libOpenCL.so.1"),
        **dict(peer.split("=", 1) for peer in options.peers or system),
    }
    with tempfile.TemporaryDirectory() as work:
        for name in options.only.split(","):
            parts[name](Bench(build, Path(work), loaders, shlex.split(options.emulator)))


if __name__ == "__main__":
    main()
