// Device and Host, whose attributes, types and docstrings come from the field lists.
#include "classes.hpp"
#include "gpuspec/targets.hpp"
#include "model/text.hpp"

namespace gpuspec::python {
namespace {

template <class Owner>
Dict<Dict<nb::str>> sources_of(const Owner& owner, std::span<const Field<Owner>> fields) {
    nb::dict sources;
    for (const auto& field : fields) {
        if (field.value(owner).index() == 0) continue;
        nb::dict source;
        source["kind"] = field.source(owner).kind;
        source["detail"] = field.source(owner).detail;
        sources[nb::cast(field.name)] = source;
    }
    return sources;
}

template <class Owner>
void add_fields(nb::class_<Owner>& type, std::span<const Field<Owner>> fields) {
    for (const auto& field : fields) {
        if (text::contains(field.name, ".")) continue;
        type.def_prop_ro(
            std::string(field.name).c_str(), [&field](const Owner& self) { return to_python(field.value(self)); },
            nb::sig(text::format("def {}(self, /) -> {} | None", field.name, annotation(field.type)).c_str()),
            text::format("{}.", field.description).c_str());
    }
    type.def_prop_ro(
        "sources", [fields](const Owner& self) { return sources_of(self, fields); },
        "For each known field, where its value came from: {'kind': ..., 'detail': ...}.");
}

void add_group(nb::class_<Device>& type, const char* name, std::string_view summary) {
    const std::string prefix = text::format("{}.", name);
    std::string doc = text::format("{}\n", summary);
    FieldType held{};
    for (const auto& field : device_fields()) {
        if (!field.name.starts_with(prefix)) continue;
        const auto unit = field.unit == FieldUnit::none ? "" : text::format(" ({})", to_string(field.unit));
        doc += text::format("\n{}: {}{}", field.name.substr(prefix.size()), field.description, unit);
        held = field.type;
    }
    type.def_prop_ro(
        name, [name](const Device& self) { return group_of(self, text::format("{}.", name), true); },
        nb::sig(text::format("def {}(self, /) -> dict[str, {} | None]", name, annotation(held)).c_str()), doc.c_str());
}

std::optional<double> peak(const Device& self, const TypeName& dtype, const Text& unit, bool sparse,
                           const TypeName& accumulate) {
    const Format format = format_of(dtype);
    return self.peak(format.dtype, peak_options(format, unit, sparse, accumulate)).optional();
}

Dict<std::pair<double, double>> ranges_of(const Device& self) {
    nb::dict ranges;
    for (const Range& range : self.ranges) ranges[nb::cast(range.name)] = nb::make_tuple(range.low, range.high);
    return ranges;
}

nb::str device_repr(nb::pointer_and_handle<Device> self) {
    Names keys{self.p->product ? "product" : "name", "arch", "compute_units", "memory_bytes", "state", "ordinal"};
    if (self.p->match != Match::exact) keys.insert(keys.begin() + 1, {"pci_id", "match"});
    return repr_of(self.h, keys);
}

// A host is saved and compared as a report without devices.
std::string host_json(const Host& host, bool with_sources) { return to_json(Report{host}, with_sources); }

void bind_host(nb::module_& module) {
    nb::class_<Host> host(module, "Host", "The machine, as far as this process may use it.");
    add_fields(host, host_fields());
    host.def("__repr__", [](nb::handle self) { return repr_of(self, {"name", "cpu", "cores", "memory_bytes"}); })
        .def(
            "__eq__", [](const Host& a, const Host& b) { return host_json(a, false) == host_json(b, false); },
            nb::is_operator())
        .def("__hash__", [](const Host& self) { return nb::hash(nb::cast(host_json(self, false))); })
        .def("__getstate__", [](const Host& self) { return host_json(self, true); })
        .def("__setstate__", [](Host& self, std::string_view json) { new (&self) Host(report_from_json(json).host); })
        .def(
            "to_dict", [](const Host& self) { return nb::cast<Dict<nb::any>>(parsed(host_json(self, false))["host"]); },
            "Plain data, as the command prints it with --json.");
}

}  // namespace

nb::dict group_of(const Device& device, std::string_view prefix, bool with_unknown) {
    nb::dict group;
    for (const auto& field : device_fields())
        if (field.name.starts_with(prefix) && (with_unknown || field.value(device).index() != 0))
            group[nb::cast(field.name.substr(prefix.size()))] = to_python(field.value(device));
    return group;
}

void bind_device(nb::module_& module) {
    bind_host(module);
    nb::class_<Device> device(module, "Device", "One GPU or product. What is unknown is None. print() shows it all.");
    add_fields(device, device_fields());
    add_group(device, "peak_flops", "Dense operations a second; 0 where the hardware lacks the type.");
    add_group(device, "sparse_peak_flops", "Operations a second with 2:4 structured sparsity.");
    add_group(device, "intel", "The values of dpctl's intel_device_info.");
    device.def_prop_ro("ranges", &ranges_of,
                       "(low, high) of each number on which the candidates differ, or that is rated as a range.");
    add_json_methods(device, device_from_json);
    device
        .def("peak", &peak, "dtype"_a, nb::kw_only(), "unit"_a = nb::none(), "sparse"_a = false,
             "accumulate"_a = nb::none(),
             "Operations a second for 'bf16', torch.bfloat16 and the like: dense, accumulating in FP32, on the faster\n"
             "of the 'vector' and the 'matrix' unit. 0 if the hardware lacks the type; None if unknown.\n\n"
             "`unit` names one of the two, `sparse` asks for 2:4 sparsity, and `accumulate` for another accumulator.")
        .def(
            "has",
            [](const Device& self, std::string_view feature) { return has_feature(self, parse_feature(feature)); },
            "feature"_a, "Whether it has a feature such as 'fp8_mma'; None if that is unknown.")
        .def_prop_ro("label", &Device::label, "The product, else the driver's name, else something to call it by.")
        .def(
            "explain", [](const Device& self) { return to_text(self, true); },
            "Every known field with its source, as `gpuspec show --explain` prints it.")
        .def(
            "explain_match", [](const Device& self, const Path& file) { return explain_match(self, path_text(file)); },
            nb::kw_only(), "catalog"_a = nb::none(),
            "Where the match is not exact: what separates the candidates, or which names are near.")
        .def(
            "__bool__", [](const Device& self) { return self.match != Match::none || self.state; },
            "False only for a look-up that found nothing.")
        .def("__repr__", &device_repr);
}

}  // namespace gpuspec::python
