"""Holds the manual's links, its generated pages and its schema to the product. test_examples.py runs its examples."""

import json
import re
import subprocess
import sys

import jsonschema
import pytest
from built import output_of, python_package
from conftest import ROOT
from manual import FENCED, PAGES


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme] == []


def test_the_python_reference_is_whole_and_current():
    python_package()
    output_of(sys.executable, ROOT / "scripts/api-reference", "python", "--check")


def test_the_cpp_reference_is_whole_and_current():
    if subprocess.run("/usr/bin/python3 -c 'import clang.cindex'", shell=True, capture_output=True).returncode != 0:
        pytest.skip("python3-clang-19 is not installed")
    output_of(ROOT / "scripts/api-reference", "cpp", "--check")


def test_the_fields_page_and_the_schema_are_current(gpuspec):
    assert (ROOT / "docs/fields.md").read_text().endswith(gpuspec("fields").stdout)
    assert (ROOT / "docs/report.schema.json").read_text() == gpuspec("fields", "--json").stdout


def test_reports_fit_the_schema(gpuspec, fake_nvidia):
    schema = json.loads((ROOT / "docs/report.schema.json").read_text())
    fake_nvidia(("h100", "h100-mig"), "unlisted", "a40-vgpu", "gb10", ("t4", {"nvmlDeviceGetHandleByIndex_v2": 15}))
    report = gpuspec.json("list", "--explain")
    report["devices"] += gpuspec.json("compare", "MI300X", "Arc B580", "M4 Max 40-core")["products"]
    jsonschema.validate(report, schema)
    report["devices"][0]["state"] = "fine"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, schema)
