#!/usr/bin/python3
"""Runs real OpenCL programs on Clutch and on the system's loader, and compares them test by test.

It needs Debian's clinfo, clpeak, piglit, clblast-tests, patchelf, python3-pyopencl, python3-silx,
python3-sasmodels, python3-pytest and python3-pip. The exit status is 1 after any difference.

With --debug, Clutch's side runs under those words of OCL_ICD_DEBUG, and the causes in its logs are counted.
With --keep, a later run finds the logs, the compiled kernels and the other loader's results in that folder.
"""

import argparse
import glob
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAMS = [sys.executable, "-B", str(Path(__file__).resolve().with_name("programs.py"))]


class Side:
    """One loader, in a folder of its own."""

    def __init__(self, name, loader, work, options):
        self.folder = Path(tempfile.mkdtemp(dir=work))
        self.loader = shutil.copy(loader, self.folder / "libOpenCL.so.1")
        self.work, self.quick = work, options.quick
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith(("OCL_ICD", "OPENCL_"))
        }
        self.env.update(
            OCL_ICD_VENDORS=options.vendors,
            LD_LIBRARY_PATH=str(self.folder),
            PYOPENCL_CTX="0",
            # The sides compile the same kernels at the same time, and must not disturb each other.
            POCL_CACHE_DIR=f"{work}/pocl-{name}",
            POCL_MEMORY_LIMIT="2",
            XDG_CACHE_HOME=str(self.folder),
            SAS_DLL_PATH=str(self.folder),
            PYTHONDONTWRITEBYTECODE="1",
            PYTHONHASHSEED="0",
        )

    def isolate_beside(self, other):
        """The usual driver stays the first platform, and the only one that pyopencl's tests take."""
        self.env.update(
            OCL_ICD_VENDORS=f"{self.env['OCL_ICD_VENDORS']}:{other}",
            OCL_ICD_ISOLATE="*",
            OCL_ICD_PLATFORM_SORT="none",
            PYOPENCL_TEST="0",
        )
        if (found := self.program("platforms")).count(";") != 1:
            raise RuntimeError(f"there should be two platforms: {found}")

    def log_into(self, folder, words):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        self.env.update(
            OCL_ICD_DEBUG=words, OCL_ICD_DEBUG_FORMAT="json", OCL_ICD_DEBUG_FILE=f"{folder}/%p.json"
        )

    def run(self, *command, **variables):
        """Gives the exit status and the output. Raises unless this side's loader was the one mapped."""
        with tempfile.TemporaryDirectory(dir=self.work) as scratch:
            env = {**self.env, **variables, "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": f"{scratch}/linker"}
            done = subprocess.run(
                command,
                env={k: v for k, v in env.items() if v},
                cwd=scratch,
                text=True,
                errors="replace",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=3600,
            )
            log = "".join(path.read_text() for path in Path(scratch).glob("linker.*"))
        loaders = set(re.findall(r"calling init: (\S*libOpenCL\.so\S*)", log))
        if loaders != {str(self.loader)} or "no version information" in done.stdout:
            raise RuntimeError(f"{command} mapped {loaders}:\n{done.stdout[-2000:]}")
        return done.returncode, done.stdout

    def program(self, *arguments, **variables):
        status, output = self.run(*PROGRAMS, *arguments, **variables)
        return f"passed {output.splitlines()[-1]}" if status == 0 else f"failed {output[-300:]}"

    def pytest(self, *arguments):
        status, output = self.run(sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *arguments)
        if status < 0:
            print(f"pytest died of signal {-status} on {self.loader}:\n{output[-6000:]}", file=sys.stderr)
        return {
            re.sub(r"0x\w+", "", name): result.lower()
            for name, result in re.findall(
                r"^(\S+::.*?) (PASSED|FAILED|SKIPPED|ERROR|XFAIL|XPASS)", output, re.M
            )
        }


def clinfo(side):
    # The last sections are about the loader itself, and the clock varies.
    output = side.run("clinfo")[1].partition("ICD loader properties")[0]
    lines = [line for line in output.splitlines() if line.strip() and "clock" not in line]
    return (
        {f"line {number}": f"passed {line}" for number, line in enumerate(lines)}
        if "Device Name" in output
        else {}
    )


def clpeak(side):
    tests = ["--kernel-latency"] + (
        [] if side.quick else ["--global-bandwidth", "--compute-sp", "--transfer-bandwidth"]
    )
    figures = re.findall(
        r"^ +(\S.*?) +: +([\d.]+)(?: us)?$", side.run("clpeak", "-p", "0", "-d", "0", *tests)[1], re.M
    )
    return {
        f"{number} {name}": "passed" if float(value) > 0 else "failed"
        for number, (name, value) in enumerate(figures)
    }


def piglit(side):
    results = {}
    for test in sorted(glob.glob("/usr/lib/*/piglit/bin/cl-api-*")):
        if side.quick and re.search("program|kernel", test):
            continue
        status, output = side.run(test)
        verdict = (re.findall(r'PIGLIT: {"result": "(\w+)"', output) or [f"crashed {status}"])[-1]
        results[Path(test).name] = {"pass": "passed", "fail": "failed", "skip": "skipped"}.get(
            verdict, verdict
        )
    return results


def clblast(side):
    results = {}
    for routine in (
        ["xaxpy"] if side.quick else ["xaxpy", "xcopy", "xdot", "xnrm2", "xscal", "xswap", "xgemv", "xger"]
    ):
        counts = re.findall(
            r"(\d+) test\(s\) (passed|skipped|failed)", side.run(f"clblast_test_{routine}")[1]
        )
        for group, (count, word) in enumerate(counts):
            results.update({f"{routine} {group} {number}": word for number in range(int(count))})
    return results


def second_loader(side):
    second = shutil.copy(side.loader, side.folder / "libOpenCL-second.so")
    blas = shutil.copy(glob.glob("/usr/lib/*/libclblast.so.1")[0], side.folder / "libblas-second.so")
    subprocess.run(["patchelf", "--set-soname", second.name, second], check=True)
    subprocess.run(["patchelf", "--replace-needed", "libOpenCL.so.1", second.name, blas], check=True)
    return {"sgemm": side.program("sgemm", str(blas))}


def sasmodels(side):
    results = {
        "no platform": side.program("sasmodels", "double", "DllModel", OCL_ICD_VENDORS=str(side.folder))
    }
    for precision in ["single"] if side.quick else ["single", "double"]:
        results[f"{precision}, PYOPENCL_CTX"] = side.program("sasmodels", precision, "GpuModel")
        results[f"{precision}, SAS_OPENCL"] = side.program(
            "sasmodels", precision, "GpuModel", SAS_OPENCL="0:0", PYOPENCL_CTX=""
        )
    return results


def silx(side):
    return side.pytest("--pyargs", "silx.opencl.test" + (".test_addition" if side.quick else ""))


def pyopencl(side):
    folder = next(Path(side.work).glob("pyopencl-*/test"))
    files = (
        ["test_wrapper.py", "test_enqueue_copy.py"]
        if side.quick
        else sorted(p.name for p in folder.glob("test_*.py"))
    )
    return side.pytest("--rootdir", str(folder), *(str(folder / name) for name in files))


def download_pyopencl_tests(work):
    from pyopencl.version import VERSION_TEXT

    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "download",
            "-q",
            "--no-deps",
            "--no-binary",
            "pyopencl",
            "--use-pep517",
            "-d",
            work,
            f"pyopencl=={VERSION_TEXT}",
        ],
        check=True,
    )
    with tarfile.open(next(Path(work).glob("pyopencl-*.tar.gz"))) as archive:
        archive.extractall(
            work, [m for m in archive if m.isfile() and re.fullmatch(r"pyopencl-[\d.]+/test/[\w.-]+", m.name)]
        )


def remembered(client, side, name):
    file = Path(side.work, f"{name}{'-quick' if side.quick else ''}.json")
    if not file.exists():
        file.write_text(json.dumps(client(side)))
    return json.loads(file.read_text())


def causes_in(folder):
    rules = Counter()
    for log in folder.iterdir():
        with log.open(errors="replace") as lines:
            rules.update(json.loads(line)["rule"] for line in lines if '"event":"cause"' in line)
    return dict(rules)


def main():
    clients = {
        c.__name__: c for c in (clinfo, clpeak, piglit, clblast, second_loader, sasmodels, silx, pyopencl)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clients", nargs="*", help=", ".join(clients))
    parser.add_argument("--ours", default="build/lib/libOpenCL.so.1")
    parser.add_argument("--theirs", default=glob.glob("/usr/lib/*/libOpenCL.so.1")[0])
    parser.add_argument("--vendors", default="/etc/OpenCL/vendors/pocl.icd", help="OCL_ICD_VENDORS for both")
    parser.add_argument("--quick", action="store_true", help="a few tests of each client")
    parser.add_argument("--debug", metavar="WORDS", help="OCL_ICD_DEBUG for Clutch's side")
    parser.add_argument("--isolate-beside", metavar="ICD-FILE", help="a second driver for Clutch's side")
    parser.add_argument("--keep", metavar="FOLDER", help="work in this folder, and leave it")
    options = parser.parse_args()
    is_same = True
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        work = os.path.abspath(options.keep or scratch)
        os.makedirs(work, exist_ok=True)
        sides = [Side("ours", options.ours, work, options), Side("theirs", options.theirs, work, options)]
        if options.isolate_beside:
            sides[0].isolate_beside(options.isolate_beside)
        for name in options.clients or clients:
            if name == "pyopencl" and not any(Path(work).glob("pyopencl-*/test")):
                download_pyopencl_tests(work)
            logs = Path(work, "logs", name)
            if options.debug:
                sides[0].log_into(logs, options.debug)
            other = pool.submit(remembered, clients[name], sides[1], name)
            ours, theirs = clients[name](sides[0]), other.result()
            differing = sorted(test for test in {*ours, *theirs} if ours.get(test) != theirs.get(test))
            tally = Counter(result.split()[0] for result in ours.values())
            print(f"{name}: {dict(tally)}, {len(differing)} different", flush=True)
            if options.debug:
                print(f"  causes: {causes_in(logs)}", flush=True)
            for test in differing:
                print(f"  {test}: Clutch {ours.get(test)}, the other {theirs.get(test)}")
            is_same &= not differing and tally["passed"] > 0
    return 0 if is_same else 1


if __name__ == "__main__":
    sys.exit(main())
