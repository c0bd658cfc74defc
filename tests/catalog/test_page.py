"""The page of `catalog --html`, used in Chromium. No test may cause a request or a console message."""

import json
import math
import re
from urllib.parse import urlencode

import pytest
from browser import CHROMIUM, Browser
from conftest import Command

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="chromium-headless-shell is not installed")]

H100, LAPTOP, APPLE = "H100 SXM5 80GB", "GeForce RTX 4090 Laptop GPU", "M4 Max 40-core"
ROWS = "#table tbody .name b"
FOCUS = "document.activeElement.dataset.key ?? document.activeElement.id"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def browser(chromium):
    chromium.requests.clear()
    chromium.complaints.clear()
    yield chromium
    assert chromium("1") and chromium.complaints == []
    assert [url for url in chromium.requests if not re.match(r"file://.*\.html\?|data:,$", url)] == []


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "all.html"
    Command()("catalog", "--html", path)
    return path


@pytest.fixture(scope="module")
def listed():
    return {product["product"]: product for product in Command().json("catalog", "--explain")["products"]}


def fragment(**state):
    return urlencode(state, doseq=True)


def keyed(key):
    return f"main > :not([hidden]) [data-key={json.dumps(key)}]"


def all_rows(page):
    return page("tableProducts.map(product => product.name)")


def command_rows(gpuspec, options):
    return [
        line.split("  ")[0]
        for line in gpuspec("catalog", *options.split()).stdout.partition("\nPeaks")[0].splitlines()[1:]
    ]


def test_every_figure_and_source_is_the_commands(browser, file, listed):
    page = browser.open(file)
    names = page("[...fields.keys()]")
    # Sources are long and shared, so they come as places in a list.
    texts, shown = json.loads(
        page("""{
        const places = new Map(), place = text => places.get(text) ?? places.set(text, places.size).get(text);
        const rows = products.map(product => [product.name, [...fields.keys()].map(name => {
            const {value, low, high} = product.figure(name), source = product.source(name);
            const cited = source && `${source.kind}: ${source.citations.join('; ')}`;
            return [value, low !== high ? [low, high] : null, place(cited)];
        })]);
        JSON.stringify([[...places.keys()], rows]);
    }""")
    )
    assert [name for name, _ in shown] == list(listed)
    paths = [name if name.split(".")[0] in listed[H100] else f"peak_flops.{name}" for name in names]
    for name, figures in shown:
        product = listed[name]
        for field, path, (value, ends, source) in zip(names, paths, figures, strict=True):
            group, _, key = path.partition(".")
            expected = product[group][key] if key else product[group]
            if isinstance(expected, bool) or (expected and field == "compute_capability"):
                expected = json.dumps(expected).strip("[]").replace(", ", ".")
            assert (value, ends) == (expected, product["ranges"].get(field)), (name, field)
            if cited := product["sources"].get(path):
                assert texts[source] == f"{cited['kind']}: {cited['detail']}", (name, field)
    known = {path for product in listed.values() for path in product["sources"]}
    left_out = {path for path in known - set(paths) if not re.match(r"sparse.*(_matrix|fp64|fp32)$", path)}
    assert left_out == {"name", "match", "candidates", "reason_code", "remedy"}


def test_every_row_reads_as_the_commands_table(browser, file, gpuspec):
    columns = ["arch", "compute_units", "memory_bytes", "bandwidth_bytes_per_s", "fp32", "fp16", "bf16"]
    page = browser.open(file, fragment(column=columns))
    cells = "row => [...row.querySelectorAll('b, td button')].map(cell => cell.textContent)"
    lines = gpuspec("catalog", "--sort", "bf16").stdout.partition("\nPeaks")[0].splitlines()[1:]
    printed = [re.split(" {2,}", line) for line in lines]
    assert page(f"tableProducts.map(tableRow).map({cells})") == printed
    assert page(f"[...table.tBodies[0].rows].slice(0, 10).map({cells})") == printed[:10]
    assert "dense, for one device" in page.texts("footer")[0]


@pytest.mark.parametrize("name", [H100, LAPTOP, APPLE, "TPU v5e"])
def test_a_product_reads_as_lookup_prints_it(browser, file, gpuspec, name):
    page = browser.open(file, fragment(product=name))
    shown = dict(page("$$('.figure').map(row => [row.dataset.field, $('b', row).textContent])"))
    text = re.sub(r"\n +", " ", gpuspec("lookup", name).stdout)
    printed = dict(re.findall(r"^(?:peak_flops\.)?(\S+) +(.*)", text, re.MULTILINE))
    for field in ("name", "product", "match", "reason_code", "remedy"):
        printed.pop(field, None)
    assert [caveat[:-1] for caveat in page.texts(".caveat")] == ([printed.pop("reason")] if name == LAPTOP else [])
    assert {field: shown.get(field, "?") for field in printed} == printed and len(printed) > 10


def test_search_forgives_case_and_spacing(browser, file):
    page = browser.open(file)
    page.press("/", *"rtx4090")
    assert page.texts(ROWS)[0] == "GeForce RTX 4090" and all("4090" in name for name in page.texts(ROWS))
    for query, first in {
        "h100 sxm": "H100 SXM5",
        "SXM  h100": "H100 SXM5",
        "l4": "L4$",
        "m4": "M4 ",
        "a100": "A100",
        "NVIDIA H100 80GB HBM3": H100,
        "NVIDIA-L40S": "L40S",
        "Tesla L4": "L4$",
        "Intel(R) Arc(TM) A770 Graphics": "Arc A770",
        "10DE:2330": H100,
        "0x74a1": "Instinct MI300X",
        "gfx90a": "Instinct MI250X",
        "cdna 3": "Instinct MI3",
        "ｍｉ３００ｘ": "Instinct MI300X",
    }.items():
        page("searchBox.select()")
        page.send("Input.insertText", text=query)
        assert re.match(first, page.texts(ROWS)[0]), query
    page.press(*"(*[")
    assert page.texts(ROWS)[0] == "Instinct MI300X"
    page.press(*"zz")
    assert page.texts(ROWS) == [] and page.texts("#no-rows")
    lost = "p => ![p.name, p.aliases.at(-1) ?? '', p.pciIds[0] ?? ''].every(query => search(query).has(p))"
    assert page(f"products.filter((p, index) => index % 10 === 0).filter({lost}).map(p => p.name)") == []


def test_filters_choose_what_the_commands_do(browser, file, gpuspec, listed):
    page = browser.open(file)
    for menu, value in [("vendor", "nvidia"), ("feature", "fp8_mma"), ("feature", "tma"), ("family", "Hopper")]:
        if not page.texts(f"#menu-{menu} label"):
            page.click(f"#menu-{menu} button")
        page.click(f"#menu-{menu} [value={value}]")
    page("$('#min_memory').focus()")
    page.press(*["ArrowDown"] * 13)
    expected = command_rows(
        gpuspec, "--vendor nvidia --feature fp8_mma,tma --arch hopper --min-memory 96GiB --sort bf16"
    )
    assert page.texts(ROWS) == expected and page.texts("#count") == [f"{len(expected)} of {len(listed)} products"]
    page.click("#clear")
    assert len(all_rows(page)) == len(listed)

    state = {"kind": ["integrated", "discrete"], "arch": ["gfx942", "sm_89"], "min_bandwidth": "500 GB/s"}
    assert (
        set(all_rows(browser.open(file, fragment(**state, max_power="300 W", link="none", memory_type="GDDR6"))))
        == {
            name
            for name, each in listed.items()
            if (each["arch"], each["link_type"], each["memory_type"]) == ("sm_89", "none", "GDDR6")
            and (each["bandwidth_bytes_per_s"] or 0) >= 5e11
            and (each["power_w"] or 301) <= 300
        }
        != set()
    )


def test_sorting_puts_unknowns_last_either_way(browser, file, gpuspec, listed):
    page = browser.open(file)
    page.click(keyed("sort memory_bytes"))
    assert all_rows(page) == command_rows(gpuspec, "--sort memory")
    page.click(keyed("sort memory_bytes"))
    tops = [listed[name]["ranges"].get("memory_bytes", [listed[name]["memory_bytes"]])[-1] for name in all_rows(page)]
    assert tops == sorted(tops, key=lambda top: top or math.inf) and tops[-1] is None
    assert page.texts("[aria-sort=ascending]") == ["Memory"]
    page.click(keyed("sort arch"))
    archs = [listed[name]["arch"] for name in all_rows(page)]
    assert archs.index("gfx942") < archs.index("sm_90") < archs.index("sm_100") < archs.index(None)

    page.click("#menu-column button")
    page.click("#menu-column [value=l2_bytes]")
    page.press("Escape")
    page.click(keyed("sort l2_bytes"))
    assert all_rows(page) == command_rows(gpuspec, "--sort l2")
    shown = len(page.texts(ROWS))
    page("$('#table').scrollTop = 1e6")
    page.settle()
    page.settle()
    assert shown < len(page.texts(ROWS)) < len(listed)


def test_a_page_keeps_the_commands_filter_and_order(browser, gpuspec, tmp_path):
    options = "--vendor google --min-memory 16GiB --sort int8"
    gpuspec("catalog", *options.split(), "--html", tmp_path / "some.html")
    page = browser.open(tmp_path / "some.html")
    assert page.texts(ROWS) == command_rows(gpuspec, options) and "(google, 16 GiB or more)" in page.texts("#count")[0]
    gpuspec("catalog", "--vendor", "amd", "--arch", "hopper", "--html", tmp_path / "none.html", status=1)
    page = browser.open(tmp_path / "none.html")
    for view, words in {"plot": "Nothing to plot", "compare": "Search for", "table": "No product"}.items():
        page.click(f"nav [data-view={view}]")
        assert words in page.texts("main > section")[0]


def test_bars_are_in_proportion(browser, file, listed):
    page = browser.open(file, fragment(q="4090 laptop"))
    page.click(keyed(f"tick {LAPTOP}"))
    page.click("nav [data-view=compare]")
    for name in (H100, APPLE):
        page("searchBox.select()")
        page.send("Input.insertText", text=name)
        page.press("Enter", "Enter")
    assert page.texts("[data-field=int8] .bar b") == ["226-318 TOP/s", "1979 TOP/s", "?"]
    assert page.texts("[data-field=fp8] .bar b")[2] == "none" and not page.texts("[data-field=fp4]")
    shares = page(
        "$$('[data-field=int8] .track').map(track => (track.firstChild?.offsetWidth ?? 0) / track.offsetWidth)"
    )
    int8 = [listed[name]["peak_flops"]["int8"] for name in (LAPTOP, H100)]
    assert shares == pytest.approx([int8[0] / int8[1], 1, 0], abs=0.01)
    assert "its clock is 1455 to 2040 MHz" in page.texts("#compare-notes")[0]
    page.click(keyed("remove 0"))
    assert page.texts("#chosen button:first-child") == [H100, APPLE]


def test_an_unsettled_feature_is_no_denial(browser, file, gpuspec):
    page = browser.open(file)
    name, feature = page("products.filter(p => p.unsureFeatures.length).map(p => [p.name, p.unsureFeatures[0]])[0]")
    assert feature in gpuspec.json("arch", "--chip", name)["unknown_features"]
    page = browser.open(file, fragment(view="compare", compare=[H100, name, "TPU v5e", "L4"]))
    rows = {
        label: cells
        for label, *cells in page("$$('#facts tr').map(row => [...row.cells].map(cell => cell.textContent))")
    }
    assert rows[feature][:3] == ["yes", "?", "?"] and rows["wgmma"][3] == "-"


def test_the_plot_has_the_filtered_products_on_logarithmic_axes(browser, file, listed):
    page = browser.open(file, fragment(view="plot", vendor="amd"))
    page.click("#types [value=fp8]")
    plotted = page("points.map(point => point.product.name)")
    wanted = [
        n for n, p in listed.items() if p["vendor"] == "amd" and p["peak_flops"]["fp8"] and p["bandwidth_bytes_per_s"]
    ]
    assert sorted(plotted) == sorted(wanted) and page("$('.points').getAttribute('d')").count("M") == len(wanted)

    def place(axis, ticks, value):
        lines = page(
            f"$$('.axes text.{axis}').map(text => [text.textContent, +text.previousSibling.getAttribute('{axis}1')])"
        )
        one, ten = (dict(lines)[tick] for tick in ticks)
        return page(f"chart.getBoundingClientRect().{axis}") + one + (ten - one) * math.log10(value)

    gpu = listed["Instinct MI300X"]
    x = place("x", ["500 GB/s", "5 TB/s"], gpu["bandwidth_bytes_per_s"] / 5e11)
    page.click_at(x, place("y", ["500", "5000"], gpu["peak_flops"]["fp8"] / 5e14))
    assert page.texts("#product-name")[0].startswith("Instinct MI300X") and page.texts("[data-field=fp8] .sources")
    page.press("Escape")
    page("chart.focus()")
    page.press("Escape", "ArrowDown")
    best = max(listed[name]["peak_flops"]["fp8"] for name in wanted)
    (name,) = page.texts("#tip b")
    assert listed[name]["peak_flops"]["fp8"] == best
    page.press("Enter")
    assert page.texts("#product-name") == [name]


def test_a_figure_opens_its_sources(browser, file, listed):
    page = browser.open(file, fragment(q=H100))
    page.click(keyed(f"bf16 {H100}"))
    assert "; ".join(page.texts(".sources > ul li")) == listed[H100]["sources"]["peak_flops.bf16"]["detail"]
    assert "; ".join(page.texts(".sources > div li")) == listed[H100]["sources"]["clock_mhz"]["detail"]
    assert page("$$('.sources > ul a').map(link => link.href)") == ["https://glennklockwood.com/garden/processors/h100"]
    page.click(".figure[data-field=power_w] button")
    assert "; ".join(page.texts(".sources li")) == listed[H100]["sources"]["power_w"]["detail"]
    page.click_at(100, 400)
    assert page.texts("#product") == []
    page = browser.open(file, fragment(product=APPLE, figure="memory_bytes"))
    assert "; ".join(page.texts(".sources li")) == listed[APPLE]["sources"]["memory_options"]["detail"]
    page.click(".figure[data-field=int8] button")
    assert page.texts(".sources h4") == ["Unknown: no source gives it."]


def test_the_address_holds_the_view(browser, file):
    def view():
        shown = page.texts("#product-name, .sources, .bar, #count, #compared, [aria-sort]")
        return shown, page.texts(ROWS)[:10], page("searchBox.value")

    page = browser.open(file)
    views = [view()]
    page.press("/", *"mi3")
    views.append(view())
    for target in (keyed("sort fp8"), keyed("tick Instinct MI300X"), "nav [data-view=compare]", ".bar"):
        page.click(target)
        views.append(view())
    page.send("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    page.reload()
    assert view() == views[-1]
    for expected in reversed(views[:-1]):
        page.change_fragment("history.back()")
        assert view() == expected
    page.change_fragment("history.go(5)")
    assert view() == views[-1] != views[-2]
    page.press("Escape")
    page.click("#copy")
    assert page("navigator.clipboard.readText()") == page("location.href")


def test_a_damaged_fragment_does_no_harm(browser, file):
    page = browser.open(file)
    first = page.texts(ROWS)
    keys = page("stateKeys.map(({key}) => key).filter(key => key !== 'q')")
    wrong_values = [urlencode(dict.fromkeys(keys, word)) for word in ("__proto__", "<b>", "0")]
    for damaged in ("%", "&&==&%E0%A4%A", "q=" + "x" * 9999, *wrong_values):
        page.change_fragment(f"location.hash = {json.dumps(damaged)}")
        assert page.texts(ROWS)[:10] == first[:10], damaged
    page = browser.open(file, fragment(view="compare", compare=[H100, "gone", H100, *first]) + "&vendor=nvi")
    assert page.texts("#chosen button:first-child") == [H100, *first[:7]]


def test_the_keyboard_is_enough(browser, file):
    page = browser.open(file)
    reached = []
    while len(reached) < 30 and not page("table.contains(document.activeElement)"):
        page.press("Tab")
        reached.append(page("document.activeElement.ariaLabel ?? document.activeElement.textContent.trim()"))
        assert page("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    assert {"Search", "Plot", "Vendor", "Min memory", "Columns"} < set(reached) and all(reached)

    page("$('#menu-vendor button').focus()")
    page.press("Enter", "ArrowDown", "ArrowDown", " ", "Escape")
    assert page("location.hash") == "#vendor=amd" and not page.texts(".choices")
    assert page("document.activeElement.textContent") == "Vendor 1"
    page.press("/", *"mi2", "ArrowDown", "ArrowDown", "ArrowLeft", " ")
    name = page.texts(ROWS)[1]
    assert page("state.compare") == [name]
    page.press("End", "Enter")
    assert page.texts("#product-name") == [name] and page.texts("[data-field=power_w] .sources")
    page.press("Escape")
    assert not page.texts("#product") and page(FOCUS) == f"power_w {name}" and "product" not in page("location.hash")
    page.press("ArrowUp", "ArrowUp", "Enter")
    assert page("state.sort") == "power_w" and page(FOCUS) == "sort power_w"


def test_a_phone_has_no_sideways_scroll(browser, file):
    spills = """[document.documentElement, ...$$('main > section, #product .body')]
        .filter(node => node.scrollWidth > Math.min(node.clientWidth, 390)).map(node => node.id || node.tagName)"""
    page = browser.open(file, fragment(compare=[H100, LAPTOP, APPLE]), width=390, height=740)
    page.click("#show-filters")
    for menu in ("kind", "arch", "feature", "link"):
        page.click(f"#menu-{menu} button")
        assert page.texts(f"#menu-{menu} label") and page(spills) == []
        page.press("Escape")
    for target in (*(f"nav [data-view={view}]" for view in ("plot", "about", "table", "compare")), ".bar"):
        page.click(target)
        assert page(spills) == [], target
    assert page.texts(".sources")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_stands_out_in_both_schemes(browser, file, scheme):
    def luminance(name):
        colour = page(f"getComputedStyle(document.body).getPropertyValue('--{name}')")
        channels = [((byte / 255 + 0.055) / 1.055) ** 2.4 for byte in bytes.fromhex(colour[1:])]
        return 0.05 + sum(weight * channel for weight, channel in zip((0.2126, 0.7152, 0.0722), channels, strict=True))

    page = browser.open(file, scheme=scheme)
    assert (luminance("page") < luminance("text")) == (scheme == "dark")
    for ink in ("text", "soft", "faint", "accent"):
        for paper in ("page", "panel", "tint"):
            pair = luminance(ink), luminance(paper)
            assert max(pair) / min(pair) >= 4.5, (ink, paper)  # WCAG's level AA


def test_a_users_text_stays_text(browser, gpuspec, tmp_path):
    names = ["</script><b>1", "<!--<script>2", "<img src=x onerror=alert(3)>", "\"4' \\ &amp; #&=%", "a\u2028b 5"]
    names += ["__proto__", "constructor", "@data@ $& 6"]
    source = 'javascript:alert(1); data:text/html,x; <a href="file:///x">y</a>; see https://example.com/a_(b)?c=1&d.'
    rows = [
        f'[[product]]\nname = {text}\naliases = [{text[:-1]} alias"]\nvendor = {text}\nscope = {text}\n'
        f"memory_type = {text}\npeaks = {{ bf16 = {90_000 - index} }}\nbandwidth_gb_per_s = {4**index}\n"
        'sources = ["s"]\n'
        for index, text in enumerate(map(json.dumps, names))
    ]
    (tmp_path / "mine.toml").write_text(f"format = 2\n[sources]\ns = {json.dumps(source)}\n" + "".join(rows))
    gpuspec("catalog", "--catalog", tmp_path / "mine.toml", "--html", tmp_path / "mine.html")
    page = browser.open(tmp_path / "mine.html", fragment(compare=names))
    assert page.texts(ROWS)[: len(names)] == names
    page.click("#menu-vendor button")
    page.click("#menu-vendor [value=__proto__]")
    assert page.texts(ROWS) == ["__proto__"]
    page.press("Escape")
    page.click("#clear")
    page.click("nav [data-view=plot]")
    assert set(page.texts(".names .compared")) == set(names)
    page.click("nav [data-view=compare]")
    for index, name in enumerate(names):
        page.click(f"[data-field=bf16] .bar[data-series='{index}']")
        assert page.texts("#product-name") == [name] and source in "; ".join(page.texts(".sources li"))
        assert page("$$('#product a').map(link => link.href)") == ["https://example.com/a_(b)?c=1&d"]
        assert page("$$('img, main script, dialog script').length") == 0
        page.press("Escape")


def test_the_policy_forbids_requests(browser, file, tmp_path):
    page = browser.open(file)
    (tmp_path / "other.css").write_text("")
    violated = page(f"""new Promise(done => {{
        document.addEventListener('securitypolicyviolation', event => done(event.effectiveDirective));
        document.head.append(html('link', {{rel: 'stylesheet', href: '{(tmp_path / "other.css").as_uri()}'}}));
    }})""")
    assert violated == "style-src-elem" and "default-src 'none'" in page("$('meta[http-equiv]').content")
    page.settle()
    page.requests.clear()
    page.complaints.clear()
