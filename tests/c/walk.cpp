// Gives each command's JSON, and each field's value, from the C++ library. test_walk.py has the same arguments.
#include <cstdio>
#include <functional>
#include <gpuspec/gpuspec.hpp>
#include <gpuspec/inspect.hpp>
#include <gpuspec/subject.hpp>
#include <gpuspec/topology.hpp>
#include <map>

using namespace gpuspec;

namespace {

void print_fields(const Device& device) {
    for (const auto& field : device_fields()) {
        const Value value = field.value(device);
        std::printf("%s=", std::string(field.name).c_str());
        if (const auto number = as_number(value)) std::printf("%.0f", *number);
        if (const auto* flag = std::get_if<bool>(&value)) std::printf(*flag ? "true" : "false");
        if (const auto* text = std::get_if<std::string>(&value)) std::printf("%s", text->c_str());
        if (const auto* pair = std::get_if<ComputeCapability>(&value)) std::printf("%d.%d", pair->major, pair->minor);
        if (const auto* names = std::get_if<Names>(&value))
            for (const auto& name : *names) std::printf("%s%s", &name == names->data() ? "" : ",", name.c_str());
        std::puts("");
    }
}

}  // namespace

int main(int, char** words) {
    const Subject here;
    const std::map<std::string_view, std::function<std::string()>> commands{
        {"list", [] { return to_json(detect()); }},
        {"show", [&] { return to_json(find_device(here)); }},
        {"get", [&] { return std::to_string(*as_number(device_field("bf16").value(find_device(here)))); }},
        {"capture", [] { return capture(); }},
        {"doctor", [] { return to_json(diagnose(detect({.try_runtimes = true, .survey = true}))); }},
        {"topo", [] { return to_json(topology(detect({.survey = true}))); }},
        {"lookup", [] { return to_json(lookup({.name = "M4 Max", .units = 40})); }},
        {"catalog", [] { return products_json(catalog({.arch = "hopper", .sort = "bf16"})); }},
        {"page", [] { return catalog_html({.arch = "hopper", .sort = "fp8"}); }},
        {"compare", [] { return products_json(compare({"L4", "T4"}), true); }},
        {"arch", [] { return to_json(lookup_arch(Subject{.arch = "gfx942"})); }},
        {"targets", [] { return to_json(subject_targets({.chip = "A100,L4"}, {.format = TargetFormat::cmake})); }},
        {"can-run", [&] { return to_json(can_run({"sm_100"}, here)); }},
        {"occupancy", [&] { return to_json(explain_occupancy(lookup_arch(here), {.threads = 256, .registers = 64})); }},
        {"inspect", [&] { return to_json(inspect({words[2]}, here, {.sort = KernelOrder::stack})); }},
        {"roofline", [&] { return to_json(roofline(find_device(here), {DType::bf16, 1e12, 4e8, 0.002})); }},
        {"mfu", [&] { return to_json(mfu(here, {DType::bf16, 48e9, 2e4, 2, {.sparse = true}})); }},
        {"measure", [] { return to_json(measure({.only = {"fp32"}})); }},
        {"require", [&] { return to_json(require(here, {"count>=8", "fp8_mma"})); }},
        {"export", [] { return to_export(detect(), ExportFormat::nfd); }},
        {"fleet", [] { return to_json(fleet({"report.json"})); }},
    };
    if (words[1] == std::string_view("fields"))
        print_fields(find_device(here));
    else
        std::fputs(commands.at(words[1])().c_str(), stdout);
}
