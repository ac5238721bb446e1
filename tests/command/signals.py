"""signals.py CLUTCH CASE: signals a job under `clutch check`, and prints the status and the job's words."""

import signal
import subprocess
import sys
import time

JOB = """
import os, signal, subprocess, sys, time
helper = subprocess.Popen(["sleep", "20"])
# A handler may interrupt print, which is not reentrant.
def say(words):
    os.write(1, (words + os.linesep).encode())
def handle(number, frame):
    say(signal.Signals(number).name)
    if number == signal.SIGTERM:
        time.sleep(3.5)
        say(f"saved, helper {helper.poll()}")
        helper.kill()
        sys.exit(0)
for name in "INT", "TERM", "HUP", "USR1", "USR2":
    signal.signal(getattr(signal, "SIG" + name), handle)
say("")
# Python handles a signal that comes just before a sleep only when that has ended.
for _ in range(1000):
    time.sleep(0.02)
"""
# Each step is a signal, and the pause after the job has answered it.
CASES = {
    "handled": [("INT", 0.5), ("INT", 0.5), ("INT", 0), ("HUP", 0), ("USR1", 0), ("USR2", 0), ("TERM", 0)],
    "burst": [("INT", 0)] * 6,
}

signal.signal(signal.SIGINT, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
job = subprocess.Popen(
    [sys.argv[1], "check", "--", sys.executable, "-c", JOB], stdout=subprocess.PIPE, text=True
)
assert job.stdout
said = job.stdout.readline()
for name, pause in CASES[sys.argv[2]]:
    job.send_signal(getattr(signal, "SIG" + name))
    said += job.stdout.readline()
    time.sleep(pause)
print(job.wait(), *(said + job.stdout.read()).split())
