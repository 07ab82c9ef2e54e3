"""python -m tests.revisions.pin [PART ...]

Raises the revisions of the named parts by one, and pins the numbers of all probes. If a probe's
numbers have changed and none of its parts is raised, it says which parts could be the cause, and
writes nothing.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

from lmbench.runs import revisions
from tests.revisions.pins import FILE, differences, pin_of, pins_for, read_pins, revisions_of
from tests.revisions.probes import probes, run_probe, write_inputs


def main(parts):
    for part in parts:
        revisions.REVISIONS[part] = revisions.REVISIONS.get(part, 1) + 1
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs(Path(folder))
        new = [pin_of(name, run_probe(probe)) for name, probe in probes().items()]
    known = sorted({part for pin in new for part in revisions_of(pin)})
    if unknown := set(parts) - set(known):
        sys.exit(f"No part is named {sorted(unknown)}. The parts: {', '.join(known)}.")
    old = read_pins()
    if any(differences(pin, old) for pin in new):
        sys.exit(_advice([pin for pin in new if pins_for(pin, old)], old))
    FILE.write_text("".join(json.dumps([*pins_for(pin, old), pin][0]) + "\n" for pin in new))
    table = Path(revisions.__file__)
    head = table.read_text("utf-8").partition("REVISIONS: ")[0]
    rows = "".join(f'    "{part}": {n},\n' for part, n in sorted(revisions.REVISIONS.items()))
    table.write_text(f"{head}REVISIONS: dict[str, int] = {{\n{rows}}}\n", "utf-8")
    print(f"Pinned {len(new)} probes.")


def _advice(pinned, old):
    changed = [pin for pin in pinned if differences(pin, old)]
    lines = [f"{pin['probe']}\n    {differences(pin, old)[0]:.200}" for pin in changed]
    lines.append("\nNothing was written. Name the parts that changed. Of the probes of each,")
    counts = {
        part: [sum(part in pin["code"] for pin in group) for group in (changed, pinned)]
        for pin in changed
        for part in revisions_of(pin)
    }
    for part, (moved, total) in sorted(counts.items(), key=lambda item: -item[1][0] / item[1][1]):
        lines.append(f"    {moved:3} of {total:3} changed: {part!r}")
    return "\n".join(lines)


if __name__ == "__main__":
    main(sys.argv[1:])
