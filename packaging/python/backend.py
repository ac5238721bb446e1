"""Builds the wheel, which installs bin/clutch and lib/libOpenCL.so.1 below an environment's prefix.

These are the hooks of PEP 517. Run as a script, it writes the wheel to the folder given, or to dist.
"""

import base64
import hashlib
import importlib.util
import os
import platform
import re
import shutil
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
    f"Metadata-Version: 2.1\nName: clutch-opencl\nVersion: {VERSION}\nLicense: MIT\n"
    "Summary: An OpenCL ICD loader that says why a driver is missing\n"
)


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
    return ([] if shutil.which("cmake") else ["cmake", "ninja"]) + (
        [] if system_headers() else ["nvidia-cuda-opencl-cu12"]
    )


def install_into(prefix: Path, build: Path) -> None:
    options = [
        "-DCLUTCH_BUNDLE_POCL=OFF",
        "-DCLUTCH_TESTS=OFF",
        f"-DCLUTCH_OPENCL_HEADERS={system_headers() or wheel_headers()}",
    ]
    generator = ["-GNinja"] if shutil.which("ninja") else []
    subprocess.run(["cmake", "-S", str(SOURCE), "-B", str(build), *generator, *options], check=True)
    subprocess.run(["cmake", "--build", str(build), "-j", str(os.cpu_count() or 1)], check=True)
    subprocess.run(["cmake", "--install", str(build), "--strip", "--prefix", str(prefix)], check=True)


def wheel_files(prefix: Path) -> dict[str, bytes]:
    """A wheel cannot hold links, so each name of the library is a copy."""
    files = {}
    for path in sorted(prefix.rglob("*")):
        relative = path.relative_to(prefix)
        if path.is_file():
            place = f"scripts/{path.name}" if relative.parts[0] == "bin" else f"data/{relative}"
            files[f"{STEM}.data/{place}"] = path.read_bytes()
    # A second copy under this name would be a second loader; a linker script leads to the first.
    files[f"{STEM}.data/data/lib/libOpenCL.so"] = b"INPUT(libOpenCL.so.1)\n"
    return files


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if sys.platform != "linux":
        sys.exit("The wheel is for Linux only.")
    with tempfile.TemporaryDirectory() as work:
        install_into(Path(work, "prefix"), Path(work, "build"))
        files = wheel_files(Path(work, "prefix"))
    tag, info = f"py3-none-linux_{platform.machine()}", f"{STEM}.dist-info"
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: clutch\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    record = "".join(record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    target = Path(wheel_directory, f"{STEM}-{tag}.whl")
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"\x7fELF") else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return target.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    target = Path(sdist_directory, f"{STEM}.tar.gz")
    parts = [
        "CMakeLists.txt",
        "LICENSE",
        "README.md",
        "pyproject.toml",
        "cmake",
        "docs",
        "include",
        "packaging",
        "src",
    ]
    with tempfile.NamedTemporaryFile("w") as metadata, tarfile.open(target, "w:gz") as archive:
        print(METADATA, file=metadata, flush=True)
        archive.add(metadata.name, f"{STEM}/PKG-INFO")
        for part in parts:
            archive.add(
                SOURCE / part,
                f"{STEM}/{part}",
                filter=lambda entry: None if "__pycache__" in entry.name else entry,
            )
    return target.name


if __name__ == "__main__":
    print(build_wheel(sys.argv[1] if len(sys.argv) > 1 else "dist"))
