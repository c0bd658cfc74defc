"""Names, the catalog and users' own catalog files."""

import pytest
from manual import file_called

EXAMPLE = file_called("mine.toml")


def lookup(gpuspec, *args):
    return gpuspec.json("lookup", *args, status=None)


def tera(gpu, peak="bf16_matrix"):
    return pytest.approx(gpu["peak_flops"][peak] / 1e12, rel=0.015)


def test_name_h200_as_h20(gpuspec):
    assert tera(lookup(gpuspec, "NVIDIA H200")) == 989 and tera(lookup(gpuspec, "NVIDIA H20")) == 148
    assert lookup(gpuspec, "NVIDIA H2000")["match"] == "none"


@pytest.mark.parametrize("name", ["L40S", "GB200", "RTX-A1000", "T400", "RTX-A4000", "GH200"])
def test_name_l40s_as_l40(gpuspec, name):
    candidates = lookup(gpuspec, f"NVIDIA-{name}")["candidates"]
    assert candidates and all(name.split("-")[-1] in candidate.split() for candidate in candidates)


def test_name_a10_vs_a10g(gpuspec):
    assert tera(lookup(gpuspec, "NVIDIA A10")) == 125 and tera(lookup(gpuspec, "NVIDIA A10G")) == 70


def test_name_laptop_as_desktop(gpuspec):
    assert lookup(gpuspec, "NVIDIA GeForce RTX 4090 Laptop GPU")["bandwidth_bytes_per_s"] == 576e9
    assert [lookup(gpuspec, name)["compute_units"] for name in ("RTX 4090 D", "RTX 4070 Ti SUPER")] == [114, 66]
    for sibling in ("RTX 4090 Ti", "RTX 3090 Laptop GPU", "RTX 3060 SUPER", "L40S NVL", "RTX 4080 D", "T4 SXM"):
        assert lookup(gpuspec, sibling)["candidates"] == []


def test_name_bare_h100(gpuspec):
    assert lookup(gpuspec, "NVIDIA H100")["match"] == "ambiguous"
    assert tera(lookup(gpuspec, "NVIDIA H100", "--pci-id", "10de:2321")) == 835
    message = gpuspec("lookup", "H100", status=1).stderr
    assert "the units (" in message and "114" in message and "the memory (" in message


@pytest.mark.parametrize(
    ("name", "product"),
    [
        ("H100 SXM5 80GB HBM3", "H100 SXM5 80GB"),
        ("H100 80GB HBM2e", "H100 PCIe 80GB"),
        ("RTX 4090 24GB GDDR6X", "GeForce RTX 4090"),
        ("RTX 4090 GDDR6", None),
        ("H200 HBM2", None),
        ("HBM3", None),
        ("W7900", "Radeon PRO W7900"),
        ("Intel B60", "Arc Pro B60"),
        ("A40", "A40"),
        ("Radeon 5700 XT", "Radeon RX 5700 XT"),
        ("GA104 [GeForce RTX 3070 Lite Hash Rate]", "GeForce RTX 3070"),
        ("NVIDIA GeForce RTX 4090/PCIe/SSE2", "GeForce RTX 4090"),
        ("NVIDIA GeForce RTX 3070 (NVK GA104)", "GeForce RTX 3070"),
        ("NVIDIA Tegra NVIDIA GB10", "GB10"),
    ],
)
def test_memory_types_series_and_suffixes(gpuspec, name, product):
    assert lookup(gpuspec, name)["candidates"] == ([product] if product else [])


def test_jetson_as_its_drivers_name_it(gpuspec):
    orins = lookup(gpuspec, "Orin")["candidates"]
    assert len(orins) > 1 and lookup(gpuspec, "NVIDIA Tegra Orin (nvgpu)")["candidates"] == orins


def test_peak_sparse_mixed(gpuspec):
    for name, dense in (("H100 NVL", 835), ("H200", 989), ("B200", 2250)):
        gpu = lookup(gpuspec, name)
        assert tera(gpu) == dense and gpu["sparse_peak_flops"]["bf16_matrix"] == 2 * gpu["peak_flops"]["bf16_matrix"]
    assert lookup(gpuspec, "T4")["sparse_peak_flops"]["fp16_matrix"] == 0


def test_peak_accumulate_precision(gpuspec):
    gpu = lookup(gpuspec, "RTX 3090")
    assert tera(gpu, "fp16_matrix") == 71 and tera(gpu, "fp16_matrix_fp16acc") == 142


def test_peak_per_die(gpuspec):
    assert tera(lookup(gpuspec, "MI250X")) == 191.5 and tera(lookup(gpuspec, "MI250")) == 181
    assert lookup(gpuspec, "MI250X")["devices_per_board"] == 2


def test_bandwidth_formula_amd(gpuspec):
    assert lookup(gpuspec, "MI300X")["bandwidth_bytes_per_s"] == pytest.approx(5.3e12, rel=0.01)
    assert lookup(gpuspec, "Radeon 780M")["bandwidth_bytes_per_s"] is None


def test_unknown_apple_generation(gpuspec):
    assert [lookup(gpuspec, "Apple M4 Max", "--units", n)["bandwidth_bytes_per_s"] for n in (32, 40)] == [410e9, 546e9]
    assert lookup(gpuspec, "Apple M9 Max", "--units", 40)["bandwidth_bytes_per_s"] is None


def test_rocm_name_empty_or_generic(gpuspec):
    for name in ("", "AMD Radeon Graphics"):
        assert "MI355X" in lookup(gpuspec, name, "--pci-id", "1002:75a3")["product"]
    assert lookup(gpuspec, "--arch", "gfx942", "--units", 304)["match"] == "ambiguous"


@pytest.mark.parametrize(
    ("clean", "spellings"),
    [
        (
            "RTX 4070 Ti SUPER",
            ["4070tisuper", "NVIDIA-GeForce-RTX-4070-Ti-SUPER", "\ufeff GeForce® RTX™ 4070\u00a0SUPER Ti\r\n"],
        ),
        ("A100 SXM4 80GB", ["NVIDIA A100-SXM4-80GB", "a100 80 GB sxm", "A100_80G_SXM4"]),
        ("RTX 3090", ["GA102 [GeForce RTX 3090]", "3090"]),
        ("RX 7900 XTX", ["AMD Radeon(TM) RX7900XTX", "AMD Radeon RX 7900 XTX (RADV NAVI31)"]),
        ("M4 Max 40-core", ["Apple M4 Max (40-core GPU)", "m4max 40 cores"]),
        ("RTX 4090 Laptop", ["RTX 4090 Mobile", "RTX 4090 (Laptop)"]),
    ],
)
def test_spellings_do_not_count(gpuspec, clean, spellings):
    product = lookup(gpuspec, clean)["product"]
    assert product and [lookup(gpuspec, name)["product"] for name in spellings] == [product] * len(spellings)


def test_contradictions_give_no_product(gpuspec):
    for query in (
        ["AMD A10"],
        ["H100 SXM", "--units", 100],
        ["RTX 4090 8GB"],
        ["RTX 3080 20GB"],
        ["T4", "--arch", "sm_90"],
    ):
        assert lookup(gpuspec, *query)["candidates"] == [], query


def test_an_unlisted_revision_is_not_its_sibling(gpuspec):
    gpu = lookup(gpuspec, "--pci-id", "1002:73bf rev 7e")
    assert (gpu["product"], gpu["arch"]) == (None, "gfx1030")


def test_suffixes(gpuspec):
    mig = lookup(gpuspec, "NVIDIA-A100-SXM4-40GB-MIG-3g.20gb")
    assert (mig["kind"], mig["memory_bytes"], mig["peak_flops"]["fp32"]) == ("partition", 20 << 30, None)
    assert mig["bandwidth_bytes_per_s"] == lookup(gpuspec, "A100 SXM4 40GB")["bandwidth_bytes_per_s"] / 2
    for name in ("GRID T4-16Q", "NVIDIA L4-6Q", "NVIDIA-L4-SHARED"):
        gpu = lookup(gpuspec, name)
        assert (gpu["kind"], gpu["match"], gpu["peak_flops"]["fp32"]) == ("virtual", "exact", None)


def test_a_given_clock_moves_all_peaks(gpuspec):
    gpu = lookup(gpuspec, "H100 SXM", "--clock", 1000)
    assert (gpu["peak_flops"]["fp32"], gpu["peak_flops"]["bf16_matrix"]) == (132 * 256e9, 132 * 4096e9)


def test_an_unknown_name_gets_a_suggestion(gpuspec):
    done = gpuspec("lookup", "MI3000X", status=1)
    assert done.stdout == "" and "Did you mean Instinct MI300X" in done.stderr


def test_an_ambiguous_chip_fails_only_where_its_candidates_differ(gpuspec):
    assert gpuspec("get", "arch", "--chip", "H100").stdout == "sm_90\n"
    assert gpuspec("get", "bf16_matrix", "--chip", "H100", status=1).stdout == ""


def test_catalog_filters_and_sorts(gpuspec):
    assert len(gpuspec.json("catalog")["products"]) >= 400
    found = gpuspec.json(
        "catalog", "--vendor", "AMD", "--feature", "fp8_mma", "--min-memory", "100GiB", "--sort", "bf16"
    )["products"]
    assert found[0]["product"] == "Instinct MI455X"
    assert all(
        gpu["vendor"] == "amd" and gpu["memory_bytes"] >= 100 << 30 and "fp8_mma" in gpu["features"] for gpu in found
    )
    assert {gpu["arch"] for gpu in gpuspec.json("catalog", "--arch", "hopper")["products"]} == {"sm_90"}


def test_compare(gpuspec):
    assert [gpu["compute_units"] for gpu in gpuspec.json("compare", "T4", "L4")["products"]] == [40, 58]
    assert "█" in gpuspec("compare", "T4", "L4").stdout
    gpuspec("compare", "T4", "H2000", status=1)


@pytest.mark.parametrize(
    "saved", [EXAMPLE, "\ufeff" + EXAMPLE.replace("\n", "\r\n"), EXAMPLE.replace('"sm_90"', '" SM_90 "')]
)
def test_the_manuals_catalog_file(gpuspec, tmp_path, saved):
    (tmp_path / "mine.toml").write_bytes(saved.encode())
    gpu = gpuspec.json("lookup", "--pci-id", "10de:fff0", env={"GPUSPEC_CATALOG": str(tmp_path / "mine.toml")})
    assert (gpu["product"], gpu["peak_flops"]["bf16_matrix"]) == ("Example X1", 100 * 4096 * 1500e6)
    assert gpu["sources"]["clock_mhz"]["kind"] == "user"


def test_a_user_corrects_a_product(gpuspec, tmp_path):
    (tmp_path / "mine.toml").write_text(
        '[[product]]\nname = "nvidia l4"\nclock_mhz = 1000\naliases = ["our small card"]\n'
    )
    gpu = lookup(gpuspec, "our small card", "--catalog", tmp_path / "mine.toml")
    assert (gpu["product"], gpu["peak_flops"]["fp32"]) == ("L4", 58 * 256e9)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("clock_mzh = 1", "did you mean clock_mhz"),
        ('clock_mhz = "fast"', "must be a number"),
        ("clock_mhz = -5", "must be a number"),
        ("clock_mhz = nan", "must be a number"),
        ('rates = "sm_91"', "no rates"),
        ('pci_ids = ["2330"]', "not a PCI id"),
        ('sources = ["lost"]', "[sources] has no"),
        ("published = { fp32 = 1 }", "published as 1"),
        ("clock_mhz = = 1", "parsing"),
        ("mémoire = 1", "parsing"),
        ("a" + ".a" * 5000 + " = 1", "longer than"),
    ],
)
def test_a_bad_catalog_gets_its_line_and_cause(gpuspec, tmp_path, line, cause):
    (tmp_path / "bad.toml").write_text(f'[[product]]\nname = "X1"\narch = "sm_90"\n{line}\n')
    message = gpuspec("lookup", "T4", "--catalog", tmp_path / "bad.toml", status=2).stderr
    assert "bad.toml:4: " in message and cause in message


def test_an_unknown_architecture_is_unknown(gpuspec):
    assert lookup(gpuspec, "RTX 4090", "--arch", "sm_990")["match"] == "none"
    assert "'gfx936' is unknown" in gpuspec("show", "--arch", "gfx936", status=1).stderr


def test_a_range_of_clocks_is_named(gpuspec):
    assert "by the laptop" in lookup(gpuspec, "RTX 4090 Laptop")["reason"]
    assert lookup(gpuspec, "Radeon 780M")["peak_flops"]["fp32"] is None
    assert tera(lookup(gpuspec, "Radeon 780M", "--clock", 2700), "fp32") == 8.29


def test_suggestions_are_distinct_and_name_the_right_fact(gpuspec):
    assert gpuspec("lookup", "H100 SXM5 80GC", status=1).stderr.count("H100 SXM5") == 1
    assert "as the architecture" in gpuspec("lookup", "sm_90", status=1).stderr
    assert "as the PCI id" in gpuspec("lookup", "10de:2330", status=1).stderr


def test_a_vgpu_says_why_it_has_no_peaks(gpuspec):
    assert "shares its GPU's time" in lookup(gpuspec, "GRID T4-16Q")["reason"]


@pytest.mark.parametrize("name", ["H100 SXM5 80GB", "H20", "H800", "B200"])
def test_a_corrected_clock_moves_all_peaks(gpuspec, tmp_path, name):
    (tmp_path / "mine.toml").write_text(f'[[product]]\nname = "{name}"\nclock_mhz = 1000\n')
    corrected = lookup(gpuspec, name, "--catalog", tmp_path / "mine.toml")
    assert corrected["peak_flops"] == pytest.approx(lookup(gpuspec, name, "--clock", 1000)["peak_flops"])


def test_a_boards_memory_names_its_dies(gpuspec):
    assert lookup(gpuspec, "MI250X 128GB")["memory_bytes"] == 64 << 30


def test_a_name_from_two_generations_is_ambiguous(gpuspec):
    assert [lookup(gpuspec, name)["arch"] for name in ("RTX 3000", "RTX 5000 Mobile")] == [None, None]


def test_vector_fp16_equals_fp32_on_rdna4(gpuspec):
    gpu = lookup(gpuspec, "AMD Radeon AI PRO R9700")
    assert (tera(gpu, "fp32"), tera(gpu, "fp16_vector"), tera(gpu, "fp16_matrix")) == (47.8, 47.8, 191)


@pytest.mark.parametrize(
    ("name", "peak", "expected"),
    [
        ("AMD Radeon RX 9060 XT", "int8_vector", 51.3),
        ("NVIDIA GeForce RTX 5090 D", "bf16_matrix", 209.5),
        ("Tesla T10", "fp16_matrix", 80),
        ("Jetson AGX Orin 64GB", "tf32_matrix", 21.3),
    ],
)
def test_rates_that_only_measurements_give(gpuspec, name, peak, expected):
    assert tera(lookup(gpuspec, name), peak) == expected


def test_a_jetson_named_super_has_that_modes_peaks(gpuspec):
    assert tera(lookup(gpuspec, "Jetson Orin Nano Super"), "int8_matrix") == 33
    assert lookup(gpuspec, "Jetson Orin Nano 8GB")["peak_flops"]["int8_matrix"] is None


@pytest.mark.parametrize(
    ("name", "candidates"),
    [
        ("NVIDIA B300 SXM6 PC", ["B300"]),
        ("GB200-NVL-186GB", ["GB200"]),
        ("nvidia-h100-mega-80gb", ["H100 SXM5 80GB"]),
        ("HGX H200", ["H200 SXM5 141GB"]),
        ("RTX PRO 6000 WK", ["RTX PRO 6000 Blackwell Workstation Edition"]),
        ("AMD Instinct MI355 OAM", ["Instinct MI355X"]),
        ("AMD Instinct MI350 OAM", ["Instinct MI350X", "Instinct MI355X"]),
        ("MI300", ["Instinct MI300A", "Instinct MI300X"]),
        ("Intel(R) Arc(TM) Pro 140T GPU (32GB)", ["Arc 140T"]),
    ],
)
def test_names_from_firmware_and_clouds(gpuspec, name, candidates):
    assert lookup(gpuspec, name)["candidates"] == candidates


def test_both_ids_of_the_quadro_rtx_3000(gpuspec):
    for pci_id in ("10de:1f36", "10de:1f76"):
        assert "Quadro RTX 3000 Laptop" in lookup(gpuspec, "--pci-id", pci_id)["candidates"]


@pytest.mark.parametrize(
    ("typed", "meant"), [("RTX 4091", "GeForce RTX 4090"), ("RTX 4091 laptop", "GeForce RTX 4090 Laptop GPU")]
)
def test_a_suggestion_has_the_qualifiers_that_were_typed(gpuspec, typed, meant):
    assert f"Did you mean {meant}?" in gpuspec("lookup", typed, status=1).stderr


def test_a_hint_offers_the_pci_id_only_where_the_candidates_have_one(gpuspec):
    assert gpuspec("lookup", "M4 Max", status=1).stderr.endswith("tell them apart by the units (32, 40).\n")
    assert gpuspec("lookup", "A100", status=1).stderr.endswith(" or the PCI id.\n")
