// A machine's topology and its acceptance test.
#include "gpuspec/doctor.hpp"
#include "gpuspec/topology.hpp"
#include "measured.hpp"

namespace gpuspec::python {
namespace {

Topology topology_of(const std::optional<Report>& report) {
    return without_gil([&] { return topology(report ? *report : detect({.survey = true})); });
}

Acceptance test_this_machine(double seconds, const Progress& on_progress, double timeout_s) {
    const Options detection{.timeout_s = timeout_s};
    Acceptance result;
    run_interruptibly({}, on_progress, [&](const MeasureOptions& callbacks) {
        result = test_machine(detection, seconds, [&](MeasureOptions load) {
            load.on_progress = callbacks.on_progress;
            load.cancelled = callbacks.cancelled;
            return measure(load, detection);
        });
    });
    return result;
}

}  // namespace

void bind_node(nb::module_& module) {
    bind_result<Seat>(module);
    bind_result<Pair>(module);
    bind_result<Topology>(module, "print() shows the matrix, and a notebook the picture.", {"groups", "findings"})
        .def("find", &Topology::find, "a"_a, "b"_a, nb::rv_policy::copy,
             nb::sig("def find(self, a: int, b: int) -> Pair | None"),
             "The pair of two places in either order; None if they are the same or one is not there.");
    module.def("topology", &topology_of, "report"_a = nb::none(),
               "How the GPUs reach each other, as `gpuspec topo` says it: of a report from detect(survey=True), or by\n"
               "default of this machine.");

    nb::class_<Acceptance> acceptance(module, "Acceptance", "What test_machine() found. print() shows all of it.");
    add_text_methods(acceptance);
    acceptance.def_ro("report", &Acceptance::report, "With a survey, from after the load.")
        .def_ro("measurements", &Acceptance::measurements, "The figures under load, and the copies between GPUs.")
        .def_ro("findings", &Acceptance::findings, nb::rv_policy::copy, "One for each fault; none if all is well.")
        .def("__repr__", [](nb::handle self) { return repr_of(self, {"findings"}); });
    module.def("test_machine", &test_this_machine, nb::kw_only(), "seconds"_a = MeasureOptions().seconds,
               "on_progress"_a = nb::none(), "timeout_s"_a = Options().timeout_s,
               "`gpuspec doctor --measure`: loads every GPU at once, for `seconds` with arithmetic and as long with\n"
               "memory traffic, copies between each pair, and then examines links and health. Ctrl-C ends the run.");
}

}  // namespace gpuspec::python
