// Every feature through the C++ interface, named as in features.py. bench/run.py runs it among the files of inputs.py.
#include <benchmark/benchmark.h>

#include "gpuspec/analysis.hpp"
#include "gpuspec/cluster.hpp"
#include "gpuspec/gpuspec.hpp"
#include "gpuspec/inspect.hpp"
#include "gpuspec/subject.hpp"
#include "gpuspec/topology.hpp"
#include "os/files.hpp"

namespace {

using namespace gpuspec;

template <class Work>
void time(const char* name, const Work& work) {
    benchmark::RegisterBenchmark(name, [work](benchmark::State& state) {
        work();  // A first call reads the user's catalog, or detects.
        for ([[maybe_unused]] auto step : state) benchmark::DoNotOptimize(work());
    })->UseRealTime();
}

void time_lookup(const char* name, std::string_view text) {
    time(name, [text] { return lookup(text); });
}

void time_catalog() {
    time_lookup("lookup", "NVIDIA H100 80GB HBM3");
    time_lookup("lookup, ambiguous", "H100");
    time_lookup("lookup, a range of clocks", "RTX 4090 Laptop");
    time_lookup("lookup, a line of lspci", "NVIDIA Corporation GH100 [H200 SXM 141GB] [10de:2335] (rev a1)");
    time_lookup("lookup, a cut name", "NVIDIA GeForce RTX 4090 ...");
    time_lookup("lookup, a slice of TPUs", "v5p-128");
    time_lookup("lookup, unknown", "NVIDIA H2000");
    time("lookup among 5,000 of a user's", [] { return lookup({.name = "Bench 4321", .catalog = "catalog.toml"}); });
    time("lookup of nvidia-smi's table", [text = os::read_input("smi.txt", 1)] { return lookup_all(text); });
    time("lookup of 20,000 lines", [text = os::read_input("pasted.txt", 16)] { return lookup_all(text); });
    time("compare, ambiguous", [] { return compare({"H100", "A100"}); });
    time("catalog", [] { return catalog({.sort = "bf16"}); });
    time("catalog as JSON", [] { return products_json(catalog()); });
    time("catalog as a page", [] { return catalog_html(); });
    time("page with 5,000 of a user's", [] { return catalog_html({.catalog = "catalog.toml"}); });
}

void time_builds() {
    static const Subject hopper{.arch = "sm_90"};
    time("arch", [] { return lookup_arch("sm_90"); });
    time("targets", [] { return targets({"sm_80", "sm_90", "sm_120"}); });
    time("can-run", [] { return can_run("sm_80", "sm_86"); });
    time("occupancy", [] { return explain_occupancy(lookup_arch("sm_90"), {.threads = 256, .registers = 64}); });
    time("inspect a fatbin", [] { return inspect({"small.fatbin"}, hopper); });
    time("inspect a wheel of 8,000 files", [] { return inspect({"large.whl"}, hopper); });
    time("inspect its kernels", [] { return inspect({"large.whl"}, hopper, {.kernels = true}); });
    time("can-run that wheel", [] { return can_run_files({"large.whl"}, hopper); });
}

void time_analyses() {
    static const Device l4 = lookup("L4");
    static const Kernel kernel{DType::bf16, 1e12, 4e8};
    time("roofline", [] { return roofline(l4, kernel); });
    time("roofline, own roofs", [] { return roofline(with_roofs({1e14, 1e12}), kernel); });
    time("1,000 rooflines from JSON", [] { return roofline(l4, read_kernels("kernels.json")); });
    time("20,000 rooflines from CSV", [] { return roofline(l4, read_kernels("kernels.csv")); });
    time("mfu and mbu",
         [] { return mfu(l4, {.flops_per_token = 4e10, .tokens_per_second = 900, .bytes_per_token = 1e8}); });
}

void time_machines() {
    time("detect", [] { return detect(); });
    time("detect 4 TPUs", [] { return detect({.root = "tpus-4"}); });
    time("detect 128 TPUs", [] { return detect({.root = "tpus-128"}); });
    time("device 0, remembered", [] { return device(0); });
    time("doctor", [] { return diagnose(detect({.try_runtimes = true, .survey = true})); });
    time("topo", [] { return topology(detect({.survey = true})); });
    time("topo as SVG", [] { return to_svg(topology(detect({.survey = true}))); });
    time("capture", [] { return capture(); });
    time("require", [] { return require(Subject(), {"count>=1"}); });
    time("export", [] { return to_export(detect(), ExportFormat::prometheus); });
    time("fleet of 4 nodes", [] { return fleet({"nodes-4"}); });
    time("fleet of 500 nodes", [] { return fleet({"nodes-500"}); });
}

const int registered = (time_catalog(), time_builds(), time_analyses(), time_machines(), 0);

}  // namespace
