"""Builds the wheel, which installs bin/clutch, and the loader in lib/clutch-opencl, below an environment.

These are the hooks of PEP 517. Run as a script, it writes the wheel to the folder given, or to dist.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import importlib.util
import io
import os
import platform
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
VERSION = re.findall(r"project\(Clutch VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[0]
STEM = f"clutch_opencl-{VERSION}"
METADATA = (
    f"Metadata-Version: 2.2\nName: clutch-opencl\nVersion: {VERSION}\nLicense: MIT\nRequires-Python: >=3.8\n"
    "Summary: An OpenCL ICD loader that says why a driver is missing\n"
)
# Other packages own the loader's names directly in lib. src/cli/linux/python.h has this name too.
OWN_FOLDER = "lib/clutch-opencl"
OLDEST_CMAKE = (3, 18)
OLDEST_GLIBC = "2.17"
# Two names for that glibc. pip before 20.3 knows only the second.
MANYLINUX_TAGS = ("manylinux_2_17", "manylinux2014")
PLUGIN = SOURCE / "packaging" / "python" / "pytest_clutch.py"
ENTRY_POINTS = "[pytest11]\nclutch = pytest_clutch\n"
# ELF's machine number and word size, and the name that wheels have for them.
PROCESSORS = {(3, 32): "i686", (40, 32): "armv7l", (62, 64): "x86_64", (183, 64): "aarch64"}
# CMake takes zig for clang, and hands the linker's options on with -Xlinker. zig knows them only after -Wl.
ZIG_WRAPPER = """#!/bin/sh
prefix=
for word; do
    shift
    if [ "$word" = -Xlinker ]; then prefix=-Wl,; else set -- "$@" "$prefix$word"; prefix=; fi
done
exec {} "$@"
"""


def version_of(program: str) -> tuple[int, ...]:
    """Empty if it does not run. One that pip installed is a script, which fails in an isolated build."""
    try:
        answer = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ()
    return tuple(int(number) for number in re.findall(r"\d+", answer)[:2])


def system_headers() -> Path | None:
    prefixes = [os.environ.get("CONDA_PREFIX"), "/usr", "/usr/local"]
    folders = [Path(prefix, "include") for prefix in prefixes if prefix]
    return next((folder for folder in folders if (folder / "CL" / "cl_egl.h").exists()), None)


def wheel_headers() -> Path:
    package = importlib.util.find_spec("nvidia")
    for folder in (package and package.submodule_search_locations) or []:
        for header in Path(folder).glob("**/CL/cl_egl.h"):
            return header.parents[1]
    sys.exit("The OpenCL headers are missing: install opencl-c-headers.")


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    """Someone without root gets what the machine lacks from PyPI, where NVIDIA has the Khronos headers."""
    needs = {
        "cmake>={}.{}".format(*OLDEST_CMAKE): version_of("cmake") < OLDEST_CMAKE,
        "ninja": not version_of("ninja") and not version_of("make"),
        "nvidia-cuda-opencl-cu12": not system_headers(),
    }
    return [package for package, is_needed in needs.items() if is_needed]


def old_glibc_options(processor: str, work: Path) -> list[str]:
    """zig carries the headers and symbol versions of every glibc, so no container is needed."""
    if shutil.which("zig"):
        zig = ["zig"]
    elif importlib.util.find_spec("ziglang"):
        zig = [sys.executable, "-m", "ziglang"]
    else:
        sys.exit("The manylinux wheel needs zig: pip install ziglang")
    compiler = work / "cc"
    command = shlex.join([*zig, "cc", "-target", f"{processor}-linux-gnu.{OLDEST_GLIBC}"])
    compiler.write_text(ZIG_WRAPPER.format(command))
    compiler.chmod(0o755)
    return [
        f"-DCMAKE_C_COMPILER={compiler}",
        "-DCMAKE_SYSTEM_NAME=Linux",
        f"-DCMAKE_SYSTEM_PROCESSOR={processor}",
        # The manual page is printed by the command, so only a build that can run that has one.
        f"-DCMAKE_CROSSCOMPILING_EMULATOR={'env' if processor == platform.machine() else ''}",
    ]


def install_into(root: Path, build: Path, options: list[str]) -> None:
    """The wheel's folder is the prefix. Only the command goes outside it."""
    options = [
        *options,
        "-GNinja" if version_of("ninja") else "-GUnix Makefiles",
        "-DCLUTCH_BUNDLE_POCL=OFF",
        "-DCLUTCH_TESTS=OFF",
        "-DCLUTCH_FIND_CLANG_WHEN_RUN=ON",
        f"-DCLUTCH_OPENCL_HEADERS={system_headers() or wheel_headers()}",
        f"-DCMAKE_INSTALL_PREFIX=/{OWN_FOLDER}",
        "-DCMAKE_INSTALL_BINDIR=/bin",
        *(f"-DCMAKE_{kind}_LINKER_FLAGS_RELEASE=-s" for kind in ("EXE", "SHARED", "MODULE")),
    ]
    subprocess.run(["cmake", "-S", str(SOURCE), "-B", str(build), *options], check=True)
    subprocess.run(["cmake", "--build", str(build), "-j", str(len(os.sched_getaffinity(0)))], check=True)
    subprocess.run(["cmake", "--install", str(build)], env={**os.environ, "DESTDIR": str(root)}, check=True)
    # pip removes a folder only if a file of the wheel lies directly in it.
    (root / OWN_FOLDER / "share/doc/clutch/LICENSE").rename(root / OWN_FOLDER / "LICENSE")


def wheel_files(root: Path) -> dict[str, bytes]:
    """A wheel cannot hold links, so each name of the library is a copy."""
    files = {}
    for path in sorted(root.rglob("*")):
        relative = path.relative_to(root)
        if path.is_file():
            place = f"scripts/{path.name}" if relative.parts[0] == "bin" else f"data/{relative}"
            files[f"{STEM}.data/{place}"] = path.read_bytes()
    return files


def processor_of(program: bytes) -> str:
    """The kernel's name for the machine would be wrong for a 32-bit system on a 64-bit kernel."""
    (machine,) = struct.unpack_from("=H", program, 18)
    return PROCESSORS.get((machine, 32 * program[4]), platform.machine())


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: dict[str, str] | None = None, metadata_directory: object = None
) -> str:
    """The setting "manylinux" names the processor of a wheel that runs on any glibc from OLDEST_GLIBC on."""
    if sys.platform != "linux":
        sys.exit("The wheel is for Linux only.")
    manylinux = (config_settings or {}).get("manylinux")
    with tempfile.TemporaryDirectory() as work:
        options = old_glibc_options(manylinux, Path(work)) if manylinux else []
        install_into(Path(work, "root"), Path(work, "build"), options)
        files = wheel_files(Path(work, "root"))
    if manylinux and f"{STEM}.data/scripts/clutch-rewrite" not in files:
        sys.exit("A wheel for others must hold clutch-rewrite, which needs clang and libclang-dev to build.")
    processor = processor_of(files[f"{STEM}.data/scripts/clutch"])
    platforms = [f"{system}_{processor}" for system in (MANYLINUX_TAGS if manylinux else ("linux",))]
    tags = "".join(f"Tag: py3-none-{name}\n" for name in platforms)
    info = f"{STEM}.dist-info"
    files[PLUGIN.name] = PLUGIN.read_bytes()
    files[f"{info}/entry_points.txt"] = ENTRY_POINTS.encode()
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: clutch\nRoot-Is-Purelib: false\n{tags}".encode()
    record = "".join(record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    target = Path(wheel_directory, f"{STEM}-py3-none-{'.'.join(sorted(platforms))}.whl")
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"\x7fELF") else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return target.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    target = Path(sdist_directory, f"{STEM}.tar.gz")
    target.parent.mkdir(parents=True, exist_ok=True)
    parts = [
        "CMakeLists.txt",
        "LICENSE",
        "README.md",
        "pyproject.toml",
        "cmake",
        "docs",
        "icd-vendors",
        "include",
        "packaging",
        "src",
    ]
    metadata = tarfile.TarInfo(f"{STEM}/PKG-INFO")
    metadata.size, metadata.mtime = len(METADATA), int((SOURCE / "CMakeLists.txt").stat().st_mtime)
    with tarfile.open(target, "w:gz") as archive:
        archive.addfile(metadata, io.BytesIO(METADATA.encode()))
        for part in parts:
            archive.add(
                SOURCE / part,
                f"{STEM}/{part}",
                filter=lambda entry: None if "__pycache__" in entry.name else entry,
            )
    return target.name


def install_plugin(folder: Path) -> None:
    """For Debian's and conda's packages. pytest finds a plugin by the entry point of a distribution."""
    info = folder / f"pytest_clutch-{VERSION}.dist-info"
    info.mkdir(parents=True)
    shutil.copyfile(PLUGIN, folder / PLUGIN.name)
    (info / "METADATA").write_text(f"Metadata-Version: 2.2\nName: pytest-clutch\nVersion: {VERSION}\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Builds Clutch's wheel.")
    parser.add_argument("folder", nargs="?", default="dist")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument(
        "--manylinux", action="store_true", help=f"for glibc {OLDEST_GLIBC} or later; needs zig"
    )
    kinds.add_argument("--sdist", action="store_true", help="write the source archive instead")
    kinds.add_argument(
        "--plugin", action="store_true", help="install the pytest plugin in the folder instead"
    )
    parser.add_argument("--processor", choices=("x86_64", "aarch64"), help="of the manylinux wheel")
    arguments = parser.parse_args()
    if arguments.processor and not arguments.manylinux:
        parser.error("--processor needs --manylinux")
    if arguments.plugin:
        install_plugin(Path(arguments.folder))
    elif arguments.sdist:
        print(build_sdist(arguments.folder))
    else:
        wanted = (arguments.processor or platform.machine()) if arguments.manylinux else ""
        print(build_wheel(arguments.folder, {"manylinux": wanted}))
