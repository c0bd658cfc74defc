#include "measured.hpp"
#include "model/amounts.hpp"

namespace gpuspec::python {
namespace {

TokenCost token_cost(const Amount& parameters, int layers, int heads, int head_size, int sequence_length, bool causal,
                     std::string_view pass) {
    return transformer_flops({amount_of(parameters, parse_count), layers, heads, head_size, sequence_length, causal,
                              parse<Pass>(pass, "pass")});
}

Utilisation utilisation(nb::handle device, const TypeName& dtype, const Text& chip, const Measured& measured,
                        const std::variant<TokenCost, double, std::string>& flops_per_token,
                        const Amount& tokens_per_second, int devices, const Text& unit, bool sparse,
                        const TypeName& accumulate, const std::optional<Amount>& bytes_per_token,
                        const std::optional<Amount>& peak, const std::optional<Amount>& bandwidth) {
    TokenCost cost;
    if (const auto* counted = std::get_if<TokenCost>(&flops_per_token))
        cost = *counted;
    else if (const auto* typed = std::get_if<std::string>(&flops_per_token))
        cost.flops_per_token = parse_count(*typed);
    else
        cost.flops_per_token = std::get<double>(flops_per_token);
    const Format format = format_of(dtype, peak ? std::optional(Workload().dtype) : std::nullopt);
    const Workload workload{format.dtype,
                            cost.flops_per_token,
                            amount_of(tokens_per_second, parse_count),
                            devices,
                            peak_options(format, unit, sparse, accumulate),
                            cost.convention,
                            bytes_per_token ? std::optional(amount_of(*bytes_per_token, parse_bytes)) : std::nullopt,
                            cost.inference};
    return without_gil(
        [&, subject = roofs_of(device, chip, measured, own_roofs(peak, bandwidth))] { return mfu(subject, workload); });
}

}  // namespace

void bind_mfu(nb::module_& module) {
    bind_result<TokenCost>(module, "float() gives the number.").def("__float__", [](const TokenCost& self) {
        return self.flops_per_token;
    });
    bind_result<Utilisation>(module, "float() gives the fraction.", {"mfu", "device", "devices", "peak"})
        .def("__float__", [](const Utilisation& self) {
            if (self.peak.empty()) throw NoAnswer("the peak is unknown, so there is only `mbu`");
            return self.mfu;
        });
    bind_inconclusive<Utilisation>();

    module.def("transformer_flops", &token_cost, "parameters"_a, nb::kw_only(), "layers"_a = 0, "heads"_a = 0,
               "head_size"_a = 0, "sequence_length"_a = 0, "causal"_a = false, "pass_"_a = "training",
               "PaLM's count for one token: 6 x parameters + 12 x layers x heads x head_size x sequence_length.\n\n"
               "`parameters` are the active ones, as 8e9 or '8B'. Give all four sizes to count attention, or none;\n"
               "`causal` counts half of it. `pass_` is training, recompute or inference.");
    module.def(
        "mfu", &utilisation, optional_device(), "dtype"_a = nb::none(), nb::kw_only(), "chip"_a = nb::none(),
        "measured"_a = nb::none(), "flops_per_token"_a, "tokens_per_second"_a, "devices"_a = 1, "unit"_a = nb::none(),
        "sparse"_a = false, "accumulate"_a = nb::none(), "bytes_per_token"_a = nb::none(), "peak"_a = nb::none(),
        "bandwidth"_a = nb::none(),
        "The model FLOPs utilisation of a job: the share of its devices' peak that it turns into tokens.\n\n"
        "flops_per_token: a number, or what transformer_flops() gives\n"
        "tokens_per_second: of the whole job\n"
        "devices: in the whole job, as the runtime lists them; an MI250X is two\n"
        "bytes_per_token: adds `mbu`, the share of the memory bandwidth, by which to judge decoding\n\n"
        "The other arguments are as for roofline(). Without a device or a chip, the job is on the first visible\n"
        "devices. Raises NoAnswer, with the remedy, if their peaks differ, or the peak is unknown or absent.");
}

}  // namespace gpuspec::python
