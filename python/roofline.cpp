#include "measured.hpp"
#include "model/amounts.hpp"

namespace gpuspec::python {
namespace {

Roofline one(nb::handle device, const TypeName& dtype, const Text& chip, const Measured& measured, const Amount& flops,
             const Amount& bytes, const std::optional<Amount>& seconds, const Text& unit, bool sparse,
             const TypeName& accumulate, const std::string& name, const std::optional<Amount>& peak,
             const std::optional<Amount>& bandwidth) {
    const Format format = format_of(dtype, peak ? std::optional(Kernel().dtype) : std::nullopt);
    Kernel kernel{format.dtype,
                  amount_of(flops, parse_count),
                  amount_of(bytes, parse_bytes),
                  {},
                  peak_options(format, unit, sparse, accumulate),
                  name};
    if (seconds) kernel.seconds = amount_of(*seconds, parse_seconds);
    return without_gil([&, subject = roofs_of(device, chip, measured, own_roofs(peak, bandwidth))] {
        return roofline(find_device(subject), kernel);
    });
}

// What JSON lacks: NumPy's numbers, and the frameworks' types.
nb::object json_value(nb::handle value) {
    const bool is_number = !value.is_type() && nb::hasattr(value, "__float__");
    return is_number ? nb::object(nb::float_(value)) : nb::cast(type_text(value));
}

Rooflines many(const std::variant<std::filesystem::path, std::vector<Dict<nb::any>>>& kernels, nb::handle device,
               const Text& chip, const Measured& measured, const TypeName& dtype, const std::optional<Amount>& peak,
               const std::optional<Amount>& bandwidth) {
    const auto* file = std::get_if<std::filesystem::path>(&kernels);
    const Format format = format_of(dtype, Kernel().dtype);
    const auto type = dtype.is_none() && !peak ? std::nullopt : std::optional(format.dtype);
    const PeakOptions options{.block_scaling = format.block_scaling};
    const auto list = file ? read_kernels(path_text(*file), type, options)
                           : kernels_from_json(nb::cast<std::string>(nb::module_::import_("json").attr("dumps")(
                                                   std::get<1>(kernels), "default"_a = nb::cpp_function(&json_value))),
                                               type, options);
    return {without_gil([&, subject = roofs_of(device, chip, measured, own_roofs(peak, bandwidth))] {
        return roofline(find_device(subject), list);
    })};
}

}  // namespace

void bind_roofline(nb::module_& module) {
    bind_result<Roofline>(module, "A notebook shows its plot.",
                          {"device", "peak", "ridge", "intensity", "bound", "fraction_of_roof"});
    bind_result<Rooflines>(module, "A notebook shows them in one plot.")
        .def_prop_ro("results", [](const Rooflines& self) { return self.kernels; }, "The same as `kernels`.");
    bind_inconclusive<Roofline>();
    bind_inconclusive<Rooflines>();
    module.def(
        "roofline", &one, optional_device(), "dtype"_a = nb::none(), nb::kw_only(), "chip"_a = nb::none(),
        "measured"_a = nb::none(), "flops"_a, "bytes"_a, "seconds"_a = nb::none(), "unit"_a = nb::none(),
        "sparse"_a = false, "accumulate"_a = nb::none(), "name"_a = "", "peak"_a = nb::none(),
        "bandwidth"_a = nb::none(),
        "The roofline of one run of a kernel on a device (default: 0) or a chip, by the peak for its type.\n\n"
        "measured: measurements, or their file, in place of the rated roofs\n"
        "flops: the kernel's operations, such as 1.1e12 or '1.1T'; a multiply-add is two\n"
        "bytes: what it reads from and writes to device memory, such as 4e8 or '400MB'\n"
        "seconds: the time that it took, such as 0.0014 or '1.4ms'\n"
        "name: what to call it in the table and the plot\n"
        "peak: a roof of your own, such as '197TFLOPS'; it counts for any type\n"
        "bandwidth: likewise, such as '819GB/s'; with both roofs, no device is needed\n\n"
        "`unit`, `sparse` and `accumulate` are as for Device.peak(). Raises NoAnswer, with the remedy, if a roof is\n"
        "unknown or absent.");
    module.def("rooflines", &many, "kernels"_a, optional_device(), nb::kw_only(), "chip"_a = nb::none(),
               "measured"_a = nb::none(), "dtype"_a = nb::none(), "peak"_a = nb::none(), "bandwidth"_a = nb::none(),
               "As roofline(), for many kernels: dicts with its keys from `dtype` to `name`, or a JSON or CSV file of\n"
               "them. `dtype` applies where a kernel names none.");
}

}  // namespace gpuspec::python
