"""`pytest --clutch` fails each test in which Clutch finds an OpenCL mistake. docs/ci.md describes it.

pytest starts again under `clutch check`, which asks each process to log its findings to a folder. After each
phase of a test, the plugin marks the logs that have grown, and has the command judge what is new in them. So
rules, suppressions and the report are the command's alone. The command also reports what belongs to no test,
such as a crash or a leak.
"""

from __future__ import annotations

import ctypes
import fnmatch
import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from subprocess import PIPE, Popen  # by name, since a test's mock of the module lasts until its teardown
from typing import Any

import pytest

FOLDER = "CLUTCH_CHECK_FOLDER"
COMMAND = "CLUTCH_CHECK_COMMAND"
MARKER = "clutch_expect"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("clutch", "OpenCL checks")
    group.addoption(
        "--clutch", action="store_true", help="fail each test in which `clutch check` finds a mistake"
    )
    group.addoption(
        "--clutch-options",
        metavar="OPTIONS",
        help="options for `clutch check`, as in --clutch-options='--strict'",
    )
    parser.addini("clutch_options", "options for `clutch check`, used with --clutch", type="args")


def restart_under_check(config: pytest.Config, arguments: list[str]) -> None:
    beside = Path(sys.executable).with_name("clutch")
    clutch = str(beside) if beside.is_file() else shutil.which("clutch")
    if not clutch:
        raise pytest.UsageError("--clutch needs the command `clutch`, beside Python or on PATH")
    # A program that calls pytest.main with arguments of its own would run twice.
    if list(config.invocation_params.args) != sys.argv[1:]:
        raise pytest.UsageError(
            "--clutch cannot restart a program that calls pytest.main; run it under `clutch check`"
        )
    python = [sys.executable, *getattr(sys, "orig_argv", ["", "-m", "pytest", *sys.argv[1:]])[1:]]
    os.execv(clutch, [clutch, "check", *config.getini("clutch_options"), *arguments, "--", *python])


# This must come before pytest captures the output, and before a conftest.py can start OpenCL.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    options = early_config.known_args_namespace
    if options.clutch and not options.help:
        if FOLDER not in os.environ:
            restart_under_check(early_config, shlex.split(options.clutch_options or ""))
        early_config.pluginmanager.register(Checker(Logs()), "clutch-checker")
    yield


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        f"{MARKER}(*rules, optional=False): with --clutch, this test is meant to break these OpenCL rules",
    )
    if (
        config.getoption("clutch")
        and not config.getoption("help")
        and not config.pluginmanager.has_plugin("clutch-checker")
    ):
        raise pytest.UsageError(
            "--clutch needs the plugin before any conftest.py: install it, or add -p pytest_clutch"
        )


class Logs:
    """The logs of this process and its children. Each worker of xdist gives them a folder of their own."""

    def __init__(self) -> None:
        inherited = Path(os.environ[FOLDER])
        job = inherited if (inherited / "job.log").exists() else inherited.parent
        self.policy = (job / "job.log").read_bytes()
        self.folder = Path(tempfile.mkdtemp(prefix="pytest-", dir=job))
        # If another plugin has started OpenCL already, this process keeps to the inherited folder.
        self.own = [folder / f"{os.getpid()}.log" for folder in (self.folder, inherited)]
        self.read_up_to: dict[Path, int] = {}
        os.environ[FOLDER] = str(self.folder)

    def settle(self) -> None:
        """Has the checker judge the launches that the test did not wait for."""
        if not any(path.exists() for path in self.own):
            return  # Asking would start the drivers in a process that has no use for them.
        look_up = getattr(ctypes.CDLL(None), "clGetExtensionFunctionAddress", None)
        if look_up:
            look_up.restype = ctypes.c_void_p
            address = look_up(b"clutchSettle")
            if address:
                ctypes.CFUNCTYPE(None)(address)()

    def end_phase(self, test: str, expected: list[str]) -> bytes:
        """Marks the end of the phase in each log that has grown, and gives the lines up to that mark."""
        mark = (
            json.dumps({"event": "test-ended", "test": test, "expects": ",".join(expected)}).encode() + b"\n"
        )
        news = b""
        for path in [*sorted(self.folder.glob("*.log")), self.own[1]]:
            start = self.read_up_to.get(path, 0)
            if not path.exists() or path.stat().st_size <= start:
                continue
            with path.open("a+b", buffering=0) as log:
                log.write(mark)
                self.read_up_to[path] = log.tell()
                news += os.pread(log.fileno(), log.tell() - start, start)
        return news


class Checker:
    def __init__(self, logs: Logs) -> None:
        self.logs = logs
        # A test may change or clear the environment.
        self.command = os.environ[COMMAND]
        self.environment = dict(os.environ)
        self.seen: list[str] = []  # the expected rules that the current test has broken

    def judge(self, test: str, expected: list[str]) -> tuple[str, bool]:
        """Gives the report on what has been logged since the last call, and whether it fails the test."""
        self.logs.settle()
        news = self.logs.end_phase(test, expected)
        if b'"rule":' not in news:
            return "", False
        with Popen([self.command, "--test-report"], stdin=PIPE, stdout=PIPE, env=self.environment) as command:
            answer = json.loads(command.communicate(self.logs.policy + news)[0])
        self.seen += answer["expected"]
        return answer["text"].strip("\n"), answer["fails"]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self) -> None:
        """What was logged while modules were imported is no test's fault, and is left to the final report."""
        self.logs.end_phase("", [])
        self.seen = []

    def missing(self, item: pytest.Item) -> str:
        needed = [
            rule
            for mark in item.iter_markers(MARKER)
            if not mark.kwargs.get("optional")
            for rule in mark.args or ["*"]
        ]
        absent = [rule for rule in needed if not fnmatch.filter(self.seen, rule)]
        return f"{MARKER}: the test did not break the rule {', '.join(absent)}" if absent else ""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        expected = [rule for mark in item.iter_markers(MARKER) for rule in mark.args or ["*"]]
        text, fails = self.judge(item.nodeid, expected)
        if not fails and call.when == "call" and report.passed and self.missing(item):
            text, fails = self.missing(item), True
        if fails and not report.failed:
            report.outcome, report.longrepr = "failed", text
            vars(report).pop("wasxfail", None)
        elif text:
            report.sections.append(("clutch check", text))
