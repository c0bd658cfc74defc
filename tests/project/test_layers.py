"""Dependencies point one way."""

import re

from conftest import ROOT

LAYERS = [
    ["model"],
    ["os"],
    ["helper", "catalog"],
    ["probes"],
    ["vendors"],
    ["resolve"],
    ["detect"],
    ["output"],
    ["topology"],
    ["measure"],
    ["targets", "occupancy", "roofline", "require", "export", "doctor", "fleet"],
    ["subject"],
    ["page"],
    ["inspect"],
    ["commands"],
    ["c"],
]


def test_a_folder_includes_only_those_before_it():
    assert {item.name for item in (ROOT / "src").iterdir()} == {name for layer in LAYERS for name in layer}
    allowed = {"gpuspec"}
    for layer in LAYERS:
        allowed |= set(layer)
        for file in (file for folder in layer for file in (ROOT / "src" / folder).rglob("*.?pp")):
            # Probes and vendors know no products, and the pipeline knows a vendor only through its table.
            denied = {"probes": {"catalog"}, "vendors": {"catalog"}, "resolve": {"vendors"}, "detect": {"vendors"}}
            assert set(re.findall(r'^#include "(\w+)/', file.read_text(), re.MULTILINE)) <= allowed - denied.get(
                layer[0], set()
            ), file


def test_only_its_folder_names_a_vendor_and_the_pipeline_names_no_probe(gpuspec):
    vendors = [folder.name for folder in (ROOT / "src/vendors").iterdir()]
    probes = [probe["name"] for probe in gpuspec.json()["probes"]]
    for file in (file for file in (ROOT / "src").rglob("*.?pp") if "vendors" not in file.relative_to(ROOT).parts):
        is_pipeline = file.parent.name in {"catalog", "resolve", "detect", "doctor", "topology"}
        names = vendors + probes if is_pipeline else vendors
        assert not re.findall(f'"({"|".join(names)})"', file.read_text()), file
