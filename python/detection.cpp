// This machine's GPUs.
#include "model/text.hpp"
#include "os/process.hpp"
#include "results.hpp"

namespace gpuspec::python {
namespace {

template <class Result>
void def_with_options(nb::module_& module, const char* name, Result (*function)(const Options&), const char* doc) {
    const auto call = [function](const Path& root, const Path& from_capture, const Path& catalog, const List& probes,
                                 double timeout_s, const Path& helper, bool in_process, bool survey) {
        return function({path_text(root), path_text(from_capture), path_text(catalog), list_items(probes), timeout_s,
                         path_text(helper), in_process, false, survey});
    };
    module.def(name, call, nb::kw_only(), "root"_a = nb::none(), "from_capture"_a = nb::none(),
               "catalog"_a = nb::none(), "probes"_a = nb::none(), "timeout_s"_a = Options().timeout_s,
               "helper"_a = nb::none(), "in_process"_a = false, "survey"_a = false, nb::call_guard<Released>(), doc);
}

// dpctl gives neither a UUID nor a PCI address, so its position among the GPUs is checked against its name. It is the
// ordinal only in the driver's usual order, with discrete GPUs first.
const Device* find_dpctl_device(const Report& report, nb::handle sycl) {
    if (!nb::cast<bool>(sycl.attr("is_gpu"))) return nullptr;
    const auto name = nb::cast<std::string>(sycl.attr("name"));
    const auto is_named = [&](const Device& gpu) { return gpu.name == name && gpu.state != State::hidden; };
    if (std::ranges::count_if(report.devices, is_named) == 1) return &*std::ranges::find_if(report.devices, is_named);
    if (const auto filter = nb::cast<std::string>(sycl.attr("filter_string"));
        filter.starts_with("level_zero:") && !os::environment_variable("ZE_ENABLE_PCI_ID_DEVICE_ORDER"))
        if (const Device* gpu = report.find("xpu" + filter.substr(filter.rfind(':'))); gpu && is_named(*gpu))
            return gpu;
    throw NoAnswer(text::format("cannot tell which GPU {} is; give a selector such as 'xpu:0'", text::quoted(name)));
}

// Not remembered like device(), because the free memory changes.
Dict<nb::int_> intel_device_info(nb::handle device, const std::optional<Report>& given) {
    if (nb::isinstance<Device>(device)) return group_of(nb::cast<const Device&>(device), "intel.", false);
    const auto sycl = nb::getattr(device, "sycl_device", device);
    const Text selector = nb::hasattr(sycl, "is_gpu") ? Text() : selector_of(device);
    const Report report = report_or_this_machine(given);
    const Device* gpu = selector ? report.find(*selector) : find_dpctl_device(report, sycl);
    return gpu ? group_of(*gpu, "intel.", false) : nb::dict();
}

std::optional<std::pair<int, int>> compute_capability(nb::handle device) {
    const auto gpu = device_of(device);
    if (!gpu || !gpu->compute_capability) return {};
    return std::pair(gpu->compute_capability->major, gpu->compute_capability->minor);
}

void bind_report(nb::module_& module) {
    bind_result<ProbeResult>(module);
    bind_result<Finding>(module);
    bind_result<Route>(module);
    bind_result<Board>(module);

    nb::class_<Report> report(module, "Report", "A machine's GPUs and host. print() shows the command's table.");
    add_json_methods(report, report_from_json);
    report.def_ro("host", &Report::host, "The machine.")
        .def_ro("devices", &Report::devices, "Every GPU present, usable or not, by PCI address and then partition.")
        .def_ro("probes", &Report::probes, nb::rv_policy::copy, "How each source of facts fared.")
        .def_ro("boards", &Report::boards, nb::rv_policy::copy, "Each GPU's links and health; empty without a survey.")
        .def_prop_ro("main_runtime", &Report::main_runtime, "The runtime in which a bare ordinal counts.")
        .def("visible", &Report::visible, "The main runtime's visible devices, by ordinal.")
        .def(
            "find",
            [](const Report& self, nb::handle device) {
                const Device* found = self.find(selector_of(device));
                return found ? std::optional(*found) : std::nullopt;
            },
            "device"_a = 0, "As gpuspec.device(), among this report's devices.")
        .def("__repr__", [](nb::handle self) { return repr_of(self, {"host", "devices"}); });
}

}  // namespace

void bind_detection(nb::module_& module) {
    bind_report(module);
    def_with_options(module, "detect", detect,
                     "Looks afresh at this machine. No GPU is a normal answer.\n\n"
                     "root: read this tree in place of /, and load no driver\n"
                     "from_capture: replay this file in place of the machine\n"
                     "catalog: a file that adds or corrects products (default: $GPUSPEC_CATALOG)\n"
                     "probes: run just these\n"
                     "timeout_s: one deadline for all driver probes\n"
                     "helper: the gpuspec executable, which hosts the driver probes\n"
                     "in_process: load vendor libraries into this process: no deadline, and fork() may break\n"
                     "survey: also ask about links and health, which can be slow; a capture always does");
    def_with_options(
        module, "capture", capture,
        "The probes' raw answers as text that is safe to share, for detect(from_capture=...) to replay from a file.\n"
        "Takes the options of detect().");
    module.def("devices", &devices, nb::call_guard<Released>(),
               "The GPUs that this process can use, by ordinal. Remembered for each value of the visibility masks.");
    module.def("device", &device_of, "device"_a = 0,
               "What an ordinal, 'cuda:1', 'xla:0', a torch or JAX device, a PCI address or a UUID means in this\n"
               "process; None if there is none. Remembered like devices().");
    module.def("compute_capability", &compute_capability, "device"_a = 0,
               "A device's major and minor version: (9, 0) for an H100. None without that device, and off NVIDIA.");
    module.def(
        "intel_device_info", &intel_device_info, "device"_a = 0, nb::kw_only(), "report"_a = nb::none(),
        "dpctl's dict for a Device, a selector, a torch.device or a dpctl device. Unavailable keys are left out.\n"
        "It looks afresh at this machine, unless it is given a Device or a report.");
    module.def(
        "diagnose",
        [](const std::optional<Report>& report) {
            return diagnose(report ? *report
                                   : without_gil([] { return detect({.try_runtimes = true, .survey = true}); }));
        },
        "report"_a = nb::none(),
        "Why GPUs cannot be used or run below their rating, as `gpuspec doctor` says it; by default of this machine.\n"
        "In a report, links and health are examined only if it is from detect(survey=True).");
}

}  // namespace gpuspec::python
