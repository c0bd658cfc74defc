#!/usr/bin/env python3
"""Times `gpuspec fleet` on constructed nodes of 8 H100s, as a folder of reports and as one file of JSON lines."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path


def template(command: str) -> dict[str, object]:
    """A whole report, with a look-up in the place of each detected device."""

    def ask(*words: str) -> dict[str, object]:
        answer: dict[str, object] = json.loads(subprocess.check_output([command, *words, "--json"]))
        return answer

    gpu = ask("lookup", "H100 SXM") | {"state": "ready", "runtime": "cuda", "driver_version": "570.86.15"}
    gpu |= {"pcie_width": 16, "pcie_max_width": 16, "pcie_generation": 5, "pcie_max_generation": 5}
    del gpu["sources"]
    devices = [
        gpu | {"ordinal": i, "pci_address": f"0000:{i + 1}0:00.0", "uuid": f"GPU-@NODE@-0000-0000-0000-00000000000{i}"}
        for i in range(8)
    ]
    report = ask("list", "--probes", "host")
    assert isinstance(report["host"], dict)
    return report | {"host": report["host"] | {"name": "node@NODE@"}, "devices": devices}


def write(report: dict[str, object], nodes: int, path: Path, layout: str) -> None:
    text = json.dumps(report, indent=2) if layout == "files" else json.dumps(report, separators=(",", ":"))
    texts = (text.replace("@NODE@", f"{node:08}") + "\n" for node in range(nodes))
    if layout == "lines":
        with path.open("w") as file:
            file.writelines(texts)
        return
    path.mkdir()
    for node, contents in enumerate(texts):
        (path / f"{node}.json").write_text(contents)


def measure(command: str, nodes: int, path: Path) -> str:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen([command, "fleet", path, "--json"], stdout=output).pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        # Parsing it all here would raise the peak memory that the next child inherits.
        assert status == 0 and f'"gpus": {8 * nodes},'.encode() in output.read(200)
    return f"{seconds:6.2f} s wall {usage.ru_utime + usage.ru_stime:6.2f} s CPU {usage.ru_maxrss * 1024 / 1e6:5.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the gpuspec executable")
    parser.add_argument("nodes", type=int, nargs="*", default=[10_000, 100_000], help="100,000 take 4 GB of disk")
    arguments = parser.parse_args()
    report = template(arguments.command)
    for nodes in arguments.nodes:
        for layout in ("files", "lines"):
            with tempfile.TemporaryDirectory() as folder:
                write(report, nodes, Path(folder, "fleet"), layout)
                print(f"{nodes:7} nodes as {layout}: {measure(arguments.command, nodes, Path(folder, 'fleet'))}")


if __name__ == "__main__":
    main()
