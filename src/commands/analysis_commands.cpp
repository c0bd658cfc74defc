// roofline and mfu.
#include "commands/context.hpp"
#include "model/text.hpp"

namespace gpuspec::cli {
namespace {

void need(const Context& context, std::initializer_list<std::string_view> options, std::string_view alternative) {
    for (const auto option : options)
        if (!context.has(option))
            throw InputError(
                text::format("{} is required, or else {}", context.spelled(option), context.spelled(alternative)));
}

// A given peak counts for any type, so none is needed.
std::optional<DType> dtype_of(const Context& context, DType beside_a_peak) {
    if (context.has("--dtype")) return parse_format(context.text("--dtype")).dtype;
    return context.has("--peak") ? std::optional(beside_a_peak) : std::nullopt;
}

PeakOptions peak_options(const Context& context) {
    context.refuse({"--unit", "--sparse", "--accumulate"}, "--peak");
    return {context.has("--unit") ? std::optional(parse<Unit>(context.text("--unit"), "unit")) : std::nullopt,
            context.has("--sparse"),
            context.has("--accumulate") ? std::optional(parse_dtype(context.text("--accumulate"))) : std::nullopt,
            context.has("--dtype") ? parse_format(context.text("--dtype")).block_scaling : std::nullopt};
}

template <class Result, class Answer>
int show_what_is_known(const Context& context, Answer answer) try {
    const Result result = answer();
    if constexpr (requires { to_svg(result); })
        if (context.has("--svg") && context.write_as("SVG", to_svg(result))) return 0;
    context.show(result);
    return 0;
} catch (const Inconclusive<Result>& error) {
    if (context.text("--svg") != "-") context.show(error);
    context.note(error.what());
    return 1;
}

int run_roofline(const Context& context) {
    const std::string catalog = context.text("--catalog");
    context.refuse({"--flops", "--bytes", "--seconds", "--name"}, "--kernels");
    if (context.has("--kernels")) {
        const auto kernels =
            read_kernels(context.text("--kernels"), dtype_of(context, Kernel().dtype), peak_options(context));
        return show_what_is_known<Rooflines>(
            context, [&] { return Rooflines{roofline(find_device(context.subject()), kernels, catalog)}; });
    }
    if (!context.has("--peak")) need(context, {"--dtype"}, "--kernels");
    need(context, {"--flops", "--bytes"}, "--kernels");
    const Kernel kernel{*dtype_of(context, Kernel().dtype), *context.count("--flops"), *context.bytes("--bytes"),
                        context.seconds("--seconds"),       peak_options(context),     context.text("--name")};
    return show_what_is_known<Roofline>(context,
                                        [&] { return roofline(find_device(context.subject()), kernel, catalog); });
}

TokenCost token_cost(const Context& context) {
    context.refuse({"--parameters", "--layers", "--heads", "--head-size", "--sequence-length", "--causal", "--pass"},
                   "--flops-per-token");
    if (context.has("--flops-per-token")) return {*context.count("--flops-per-token")};
    need(context, {"--parameters"}, "--flops-per-token");
    const auto count = [&](std::string_view option) { return context.integer(option).value_or(0); };
    return transformer_flops({*context.count("--parameters"), count("--layers"), count("--heads"), count("--head-size"),
                              count("--sequence-length"), context.has("--causal"),
                              context.has("--pass") ? parse<Pass>(context.text("--pass"), "pass") : Pass::training});
}

int run_mfu(const Context& context) {
    if (!context.has("--peak")) need(context, {"--dtype"}, "--peak");
    if (context.has("--bandwidth") && !context.has("--bytes-per-token"))
        throw InputError(
            text::format("{} needs {}", context.spelled("--bandwidth"), context.spelled("--bytes-per-token")));
    const TokenCost cost = token_cost(context);
    const Workload workload{
        *dtype_of(context, Workload().dtype),     cost.flops_per_token,  *context.count("--tokens-per-second"),
        context.integer("--devices").value_or(1), peak_options(context), cost.convention,
        context.bytes("--bytes-per-token"),       cost.inference};
    return show_what_is_known<Utilisation>(context, [&] {
        Utilisation result = mfu(context.subject(), workload);
        if (workload.inference && !workload.bytes_per_token)
            result.note += text::format(" The option is {}.", context.spelled("--bytes-per-token"));
        return result;
    });
}

std::vector<Option> with_roof_options(std::vector<Option> options) {
    options.insert(
        options.end(),
        {Option{"--measured", "FILE", "Roofs from a saved `measure --json`, in place of the rated ones"}.to_read(),
         {"--peak", "RATE", "A peak of your own, for one device: 197TFLOPS"},
         {"--bandwidth", "RATE", "A memory bandwidth of your own: 819GB/s"},
         Option{"--unit", "UNIT", "vector or matrix (default: the faster)"}.among(spelt<Unit>),
         {"--sparse", "", "Use the peak with 2:4 sparsity"},
         Option{"--accumulate", "TYPE", "fp16 for the peak with FP16 accumulation"}.among(spelt<DType>)});
    return with_subject(std::move(options));
}

}  // namespace

void add_analysis_commands(Commands& commands) {
    constexpr std::string_view types = "fp64, fp32, tf32, fp16, bf16, fp8, int8, fp4, mxfp8, mxfp4 or nvfp4";
    commands.add({{"roofline",
                   "What bounds a kernel, and how near it comes",
                   with_roof_options({Option{"--dtype", "TYPE", types}.among(spelt<DType>),
                                      {"--flops", "N", "Operations of one run; a multiply-add is two"},
                                      {"--bytes", "N", "Bytes read from and written to device memory"},
                                      {"--seconds", "S", "The time taken: 0.0014 or 1.4ms"},
                                      {"--name", "TEXT", "What to call the kernel"},
                                      Option{"--kernels", "FILE", "Many kernels, as JSON or CSV"}.to_read(),
                                      Option{"--svg", "FILE", "Draw the plot; - is standard output"}.to_write()}),
                   run_roofline,
                   {Roofline::shape, Rooflines::shape}},
                  {"mfu",
                   "Model FLOPs utilisation of a training or inference job",
                   with_roof_options(
                       {Option{"--dtype", "TYPE", types}.among(spelt<DType>),
                        {"--tokens-per-second", "N", "Of the whole job", true},
                        {"--devices", "N", "Devices in the job (default: 1)"},
                        {"--flops-per-token", "N", "Your own count, in place of a transformer's shape"},
                        {"--bytes-per-token", "SIZE", "Memory traffic for one token, which adds MBU"},
                        {"--parameters", "N", "A transformer's active parameters: 8e9 or 8B"},
                        {"--layers", "N", "Its layers, to count attention"},
                        {"--heads", "N", "Its query heads"},
                        {"--head-size", "N", "The size of one head"},
                        {"--sequence-length", "N", "The tokens in a sequence"},
                        {"--causal", "", "Count half of the attention square"},
                        Option{"--pass", "PASS", "training (default), recompute or inference"}.among(spelt<Pass>)}),
                   run_mfu,
                   {Utilisation::shape}}});
}

}  // namespace gpuspec::cli
