"""What `catalog --html` writes. test_page.py opens it in a browser."""

import json
import re

import pytest
from built import python_package
from conftest import ROOT


def data_of(page):
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', page)[1])


def names_in(page):
    data = data_of(page)
    assert data["fields"][0][0] == "product"
    return [data["figures"][data["runs"][figure_runs[0]][0]][0] for *_, figure_runs, _ in data["products"]]


def test_the_whole_catalog_is_a_small_file_and_always_the_same(gpuspec, tmp_path):
    file = tmp_path / "gpus.html"
    said = gpuspec("catalog", "--html", file).stdout
    page = file.read_text(encoding="utf-8")
    assert said == f"{file}: a page of {len(names_in(page))} products\n"
    assert file.stat().st_size < 750_000
    assert gpuspec("catalog", "--html", "-", env={"LC_ALL": "de_DE.UTF-8", "TZ": "Asia/Tokyo"}).stdout == page


@pytest.mark.parametrize(
    "options",
    [
        "--vendor AMD --min-memory 64GiB --sort bandwidth",
        "--arch hopper --feature fp8_mma,tma",
        "--arch sm_120 --sort nvfp4",
    ],
)
def test_it_has_the_products_of_the_filters_in_their_order(gpuspec, tmp_path, options):
    listed = gpuspec.json("catalog", *options.split(), "--html", tmp_path / "page")["products"]
    assert names_in((tmp_path / "page").read_text(encoding="utf-8")) == [product["product"] for product in listed] != []


def test_no_product_gives_an_empty_page_and_status_1(gpuspec):
    assert names_in(gpuspec("catalog", "--vendor", "amd", "--arch", "hopper", "--html", "-", status=1).stdout) == []


@pytest.mark.parametrize(
    "name, options, words", [("a.html", ["--sort", "arch"], "cannot sort"), ("a.SVG", [], "name an .html file")]
)
def test_bad_usage_writes_nothing(gpuspec, tmp_path, name, options, words):
    assert words in gpuspec("catalog", *options, "--html", tmp_path / name, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_users_catalog_is_named_without_its_folders(gpuspec, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text('format = 2\n[[product]]\nname = "L4"\npower_w = 60\n')
    page = gpuspec("catalog", "--arch", "ada", "--html", "-", "--catalog", file).stdout
    assert "mine.toml, over " in page and tmp_path.name not in page
    assert gpuspec("catalog", "--arch", "ada", "--html", "-", env={"GPUSPEC_CATALOG": str(file)}).stdout == page
    assert "also an input" in gpuspec("catalog", "--html", file, "--catalog", file, status=2).stderr


def test_python_takes_the_filters_of_catalog(gpuspec):
    page = python_package().catalog_html(
        vendor="nvidia", arch="ada", features="fp8_mma", min_memory="40GiB", sort="fp8"
    )
    options = "--vendor nvidia --arch ada --feature fp8_mma --min-memory 40GiB --sort fp8"
    assert page == gpuspec("catalog", *options.split(), "--html", "-").stdout


def test_the_credits_are_the_manuals():
    manual = (ROOT / "docs/catalog.md").read_text(encoding="utf-8").partition("### Credits")[2]
    about = (ROOT / "src/page/about.html").read_text(encoding="utf-8").partition("<h2>Credits")[2]
    rows = [line.strip("| ").split(" | ") for line in manual.splitlines() if line.startswith("| ")][1:]
    cells = [re.sub(r"\]\([^)]*\)|[][]", "", cell) for row in rows for cell in row]
    assert [re.sub("<.*?>", "", cell) for cell in re.findall("<td>(.*)</td>", about)] == cells != []
    assert set(re.findall(r'href="(.*?)"', about)) == set(re.findall(r"https://[^\s)]+", manual))
    assert re.findall(r"[\w-]+/[\w.-]*\w", re.search(r'"repositories".*?>([^<]*)', about)[1]) == re.findall(
        "`(.*?)`", manual
    )
