"""Constructs the benchmarks' machines and files. The large ones are seeded at random, so nothing is tuned to them."""

import json
import random
import subprocess
import zipfile
from pathlib import Path

import fleet

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "tests/fuzz/seeds/binary"
ON_A_BASEBOARD = f"links = {'switch ' * 18}\nlink_mbps = 26562\nfield_147 = 18\nfabric_state = 3\nfabric_summary = 1\n"


def write_node(file: Path, gpus: int) -> None:
    """A machine for the fake NVIDIA driver."""
    h100 = (ROOT / "tests/fakes/nvidia/h100.txt").read_text() + ON_A_BASEBOARD
    file.write_text("".join(f"[gpu]\nbus = {i + 1}\nuuid = {0xA0000000 + i:08x}\n{h100}" for i in range(gpus)))


def write_tpus(root: Path, chips: int) -> None:
    """A tree of TPU v5e chips."""
    files = {"vendor": "0x1ae0", "device": "0x0063", "class": "0xff0000", "uevent": "DRIVER=vfio-pci"}
    for chip in range(chips):
        (folder := root / f"sys/bus/pci/devices/0000:{chip + 1:02x}:00.0").mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_text(text + "\n")


def write_catalog(file: Path) -> None:
    row = '[[product]]\nname = "Bench {0}"\narch = "sm_89"\nrates = "sm_89"\n'
    row += "compute_units = {1}\nclock_mhz = 2000\nmemory_gib = 24\n"
    file.write_text("".join(row.format(i, 10 + i % 150) for i in range(5000)))


def write_pasted(file: Path, products: list[str], chance: random.Random) -> None:
    forms = ["GPU 3: {} (UUID: GPU-a0000000)", "4x {}", "{}", "node7: no GPU was found near {}"]
    file.write_text("".join(chance.choice(forms).format(chance.choice(products)) + "\n" for _ in range(20_000)))


def write_kernels(folder: Path, chance: random.Random) -> None:
    kernels = [{"dtype": "bf16", "flops": 1e9 * i, "bytes": 4e8, "seconds": 0.02} for i in range(1, 1001)]
    (folder / "kernels.json").write_text(json.dumps(kernels))
    rows = (f"k{i},fp16,{chance.uniform(1e6, 1e12)},{chance.uniform(1e4, 1e9)},0.02\n" for i in range(20_000))
    (folder / "kernels.csv").write_text("name,dtype,flops,bytes,seconds\n" + "".join(rows))


def write_wheel(file: Path, chance: random.Random) -> None:
    """Most members of a real wheel hold no GPU code either."""
    samples = [*sorted(SAMPLES.glob("*.fatbin")), SAMPLES / "sm_90.cubin", *[Path(__file__)] * 9]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as wheel:
        for number, sample in enumerate(chance.choices(samples, k=8000)):
            wheel.write(sample, f"package/{number}{sample.suffix}")


def write_all(folder: Path, command: Path) -> None:
    chance = random.Random(1)
    for gpus in (1, 8, 64):
        write_node(folder / f"gpus-{gpus}.txt", gpus)
    for chips in (4, 128):
        write_tpus(folder / f"tpus-{chips}", chips)
    for nodes in (4, 500):
        fleet.write(fleet.template(str(command)), nodes, folder / f"nodes-{nodes}", "files")
    listed = json.loads(subprocess.check_output([command, "catalog", "--json"]))["products"]
    write_pasted(folder / "pasted.txt", [each["product"] for each in listed], chance)
    write_catalog(folder / "catalog.toml")
    write_kernels(folder, chance)
    write_wheel(folder / "large.whl", chance)
    (folder / "smi.txt").write_bytes((ROOT / "tests/captures/h100-nvidia-smi.txt").read_bytes())
    (folder / "small.fatbin").write_bytes((SAMPLES / "zstd.fatbin").read_bytes())
