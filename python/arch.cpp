// Architectures and compile targets.
#include "gpuspec/inspect.hpp"
#include "gpuspec/targets.hpp"
#include "model/text.hpp"
#include "results.hpp"
#include "targets/arch_shape.hpp"

namespace gpuspec::python {
namespace {

void bind_arch_class(nb::module_& module) {
    nb::class_<Arch> type(module, "Arch", "The limits and features of an architecture. What is unknown is None.");
    add_members(type, shape_of<Arch>());
    add_json_output(type, shape_of<Arch>());
    add_text_methods(type);
    type.def_ro("name", &Arch::name, "The same as `arch`.")
        .def(
            "has", [](const Arch& self, std::string_view feature) { return has_feature(self, parse_feature(feature)); },
            "feature"_a, "Whether the silicon runs a feature such as 'fp8_mma' natively; None if that is unknown.")
        .def("__repr__", [](nb::handle self) { return repr_of(self, {"name", "family"}); })
        .def(
            "__eq__", [](const Arch& a, const Arch& b) { return std::string_view(a.name) == b.name; },
            nb::is_operator())
        .def("__hash__", [](const Arch& self) { return nb::hash(nb::str(self.name)); })
        .def("__reduce__", [](const Arch& self) {
            return nb::make_tuple(nb::module_::import_("gpuspec").attr("_arch_named"), nb::make_tuple(self.name));
        });
}

// Always rows of the table and never copies, since the library knows an architecture by its address.
std::optional<const Arch*> arch_named(const ArchName& given) {
    const std::string name = arch_text(given);
    return find_arch(name.data(), name.size());
}

std::vector<const Arch*> every_arch() {
    std::vector<const Arch*> rows;
    for (const Arch& arch : archs) rows.push_back(&arch);
    return rows;
}

Targets find_targets(const TargetOptions& options, nb::handle device, const List& chips, const List& archs) {
    if (nb::isinstance<Report>(device) && !chips && !archs)
        return visible_targets(nb::cast<const Report&>(device), options);
    const auto joined = [](const List& list) { return list ? Text(text::join(list_items(list), ",")) : Text(); };
    return without_gil(
        [&, subject = subject_of(device, joined(chips), joined(archs))] { return subject_targets(subject, options); });
}

std::string targets_text(const Text& format, nb::handle device, const List& chip, const List& arch, bool specific,
                         const Text& cuda) {
    TargetOptions options{.specific = specific, .cuda = cuda.value_or("")};
    if (format) options.format = parse<TargetFormat>(*format, "format");
    const Targets found = find_targets(options, device, chip, arch);
    for (const std::string& note : found.notes) nb::module_::import_("warnings").attr("warn")(note);
    return found.text;
}

Compatibility runs_on(const std::variant<std::string, Names, std::filesystem::path>& target, nb::handle device,
                      const Text& chip, const std::optional<ArchName>& arch) {
    const auto* path = std::get_if<std::filesystem::path>(&target);
    const Names words = path                  ? Names{path_text(*path)}
                        : target.index() == 0 ? Names{std::get<0>(target)}
                                              : std::get<1>(target);
    return without_gil([&, subject = subject_of(device, chip, arch)] {
        return path || (!words.empty() && names_a_path(words[0])) ? can_run_files(words, subject)
                                                                  : can_run(words, subject);
    });
}

}  // namespace

void bind_arch(nb::module_& module) {
    bind_arch_class(module);
    bind_result<Compatibility>(module, "True if it does.").def("__bool__", [](const Compatibility& self) {
        return self.runs;
    });

    module.def("arch", &arch_named, "name"_a, nb::rv_policy::reference,
               "The architecture called sm_90, 9.0, 90a or gfx942, or of the CUDA capability (9, 0); None if unknown.\n"
               "Under ROCm, give PyTorch's gcnArchName and not its capability.");
    module.def("archs", &every_arch, nb::rv_policy::reference, "Every architecture, by vendor and age.");
    module.def(
        "targets", &targets_text, "format"_a = nb::none(), nb::kw_only(), optional_device(), "chip"_a = nb::none(),
        "arch"_a = nb::none(), "specific"_a = false, "cuda"_a = nb::none(),
        "Compile targets as 'torch', 'cmake', 'nvcc' or 'hip' takes them: for every visible GPU, for one device\n"
        "or Report, or for the chips and architectures named. `specific` asks for `a` targets; `cuda`, such as\n"
        "'12.8', keeps to what that toolkit accepts. Warns of each GPU left out; raises NoAnswer if none is left.");
    module.def("can_run", &runs_on, "target"_a, optional_device(), nb::kw_only(), "chip"_a = nb::none(),
               "arch"_a = nb::none(),
               "Whether code built for sm_90a, compute_80, 8.0+PTX, gfx942 or a list of them, such as\n"
               "torch.cuda.get_arch_list(), runs on a device (default: 0), a chip or an architecture. For a path,\n"
               "whether the code in it does, as inspect() judges.");
}

}  // namespace gpuspec::python
