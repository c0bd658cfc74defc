// Gates, exports and fleets.
#include "gpuspec/cluster.hpp"

#include "results.hpp"

namespace gpuspec::python {
namespace {

Verdict verdict_of(const nb::args& conditions, nb::handle on, const Path& catalog) {
    const auto given = spread<std::string>(conditions);
    const std::string file = path_text(catalog);
    if (nb::isinstance<Report>(on)) return require(nb::cast<const Report&>(on), given, file);
    if (std::vector<Device> devices; !nb::isinstance<nb::str>(on) && nb::try_cast(on, devices))
        return require(devices, given, file);
    Subject subject = subject_of(on);
    if (subject.held) return require(std::vector{*subject.held}, given, file);
    subject.options = {.catalog = file};
    return without_gil([&] { return require(subject, given); });
}

std::string exported(std::string_view format_name, const Path& path, const std::optional<Report>& given) {
    const auto format = parse<ExportFormat>(format_name, "format");
    const Report report = report_or_this_machine(given);
    if (path) write_export(report, format, path_text(path));
    return to_export(report, format);
}

Fleet fleet_of(const nb::args& paths) {
    Names names;
    for (const auto& path : spread<std::filesystem::path>(paths)) names.push_back(path_text(path));
    return without_gil([&] { return fleet(names); });
}

void bind_gates(nb::module_& module) {
    bind_result<Requirement>(module);
    bind_result<Verdict>(module, "True if they do; str() says which are unmet.")
        .def("__bool__", [](const Verdict& self) { return self.met; });
    module.def(
        "require", &verdict_of, "conditions"_a, optional_device("on"), "catalog"_a = nb::none(),
        "Checks conditions such as 'count>=8', 'memory>=79GiB' and 'fp8_mma' on the visible GPUs, or on a report,\n"
        "devices, or one device or product by its name. An unmet condition raises nothing: test the result.");
    module.def(
        "export", &exported, "format"_a, "path"_a = nb::none(), nb::kw_only(), "report"_a = nb::none(),
        "This machine, or a report, as the text of 'prometheus' metrics or 'nfd' node labels. With `path`, it also\n"
        "replaces that file in one step.");
}

}  // namespace

void bind_cluster(nb::module_& module) {
    bind_gates(module);
    bind_result<Totals>(module);
    bind_result<NodeGroup>(module);
    bind_result<Node>(module);
    bind_result<Oddity>(module);
    bind_result<Damage>(module);
    bind_result<Fleet>(module, "print() shows the command's tables.", {"totals", "odd", "damaged"});
    bind_result<NodeAnswer>(module, "For fleet_from_json().")
        .def(nb::init<std::string, std::string, std::string, std::string>(), "origin"_a, "json"_a = "", "error"_a = "",
             "name"_a = "", "Give `json`, or else the `error` that kept the node from answering.");
    module.def("totals", &totals, "devices"_a, "The sums of the devices' memory, bandwidth and peaks.");
    module.def(
        "fleet", &fleet_of, "paths"_a,
        "Groups, totals, shares and odd ones among saved reports and measurements: files, JSON lines or folders.\n"
        "A damaged one is named in `damaged`; InputError is raised only if nothing can be read.");
    module.def(
        "fleet_from_json", &fleet_from_json, "answers"_a, nb::call_guard<Released>(),
        "As fleet(), for answers that are in memory. One that is damaged is named in `damaged`, and raises nothing.");
}

}  // namespace gpuspec::python
