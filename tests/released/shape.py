"""shape.py FILE: prints the place and type of each field in a JSON document, or in a log of JSON lines."""

import json
import sys
from pathlib import Path


def shape(value, place):
    if isinstance(value, dict):
        return {line for name, member in value.items() for line in shape(member, f"{place}.{name}")}
    if isinstance(value, list):
        return {line for item in value for line in shape(item, f"{place}[]")}
    return {f"{place} {'number' if type(value) in (int, float) else type(value).__name__}"}


text = Path(sys.argv[1]).read_text()
if text.startswith('{"pid"'):
    lines = {line for event in map(json.loads, text.splitlines()) for line in shape(event, event["event"])}
else:
    lines = shape(json.loads(text), "")
print(*sorted(lines), sep="\n")
