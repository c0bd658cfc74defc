// The figures put to work: rooflines and model FLOPs utilisation, with occupancy and compiler targets.
//
//     const gpuspec::Device gpu = gpuspec::lookup("H100 SXM");
//     const auto gemm = gpuspec::roofline(gpu, {.dtype = gpuspec::DType::bf16, .flops = 1.1e12, .bytes = 4e8});
//     assert(gemm.bound == gpuspec::Bound::compute);
//
//     const double cost = gpuspec::transformer_flops({.parameters = 8e9}).flops_per_token;
//     std::cout << gpuspec::mfu(gpu, {.flops_per_token = cost, .tokens_per_second = 55e3, .devices = 8}).mfu << '\n';
#pragma once

#include "gpuspec/error.hpp"
#include "gpuspec/measure.hpp"
#include "gpuspec/occupancy.hpp"
#include "gpuspec/output.hpp"
#include "gpuspec/targets.hpp"

namespace gpuspec {

/// A device with the measured peaks, and the best of the read, write and copy bandwidths, for `roofline` and `mfu`.
/// `selector` is an ordinal, `cuda:1`, `cpu`, a PCI address or a UUID prefix; default: the first. Throws NoAnswer.
Device measured_device(const Measurements& measurements, std::string_view selector = {});

/// Roofs of the caller's own, for one device.
struct Roofs {
    std::optional<double> peak_flops = {};             ///< It counts for every type, unit and accumulator.
    std::optional<double> bandwidth_bytes_per_s = {};  ///< Of its memory.
};

/// A device with those in place of its own, for `roofline` and `mfu`. Throws InputError unless they are above 0.
Device with_roofs(const Roofs& roofs, Device device = {});

// clang-format off
#define GPUSPEC_KERNEL_MEMBERS(X) \
    X(DType, dtype, plain, "The kernel's type", DType::fp32) \
    X(double, flops, plain, "Its operations; a multiply-add is two") \
    X(double, bytes, plain, "What it reads from and writes to device memory") \
    X(std::optional<double>, seconds, plain, "The time that it took; what follows from that is unknown without it") \
    X(PeakOptions, options, spread, "") \
    X(std::string, name, or_null, "What the kernel is called")
// clang-format on
/// One run of a kernel.
struct Kernel {
    GPUSPEC_MEMBERS(GPUSPEC_KERNEL_MEMBERS)
};

/// The NoAnswer of `roofline` and `mfu`, with what can be told all the same.
template <class Result>
struct Inconclusive : NoAnswer {
    using NoAnswer::NoAnswer;

    std::vector<Result> candidates;  ///< For an ambiguous device: one for each of its products with other roofs.
    std::optional<Result> partial;   ///< What one roof alone tells, where the other is unknown.
};

/// The roof that limits a kernel.
enum class Bound : unsigned char { compute, memory };
GPUSPEC_SPELL(Bound, "compute", "memory")

// clang-format off
#define GPUSPEC_ROOFLINE_MEMBERS(X) \
    X(std::string, device, plain, "What the device is called") \
    X(Kernel, kernel, spread, "") \
    X(std::string, peak, or_null, "Which rate is the roof: bf16_matrix, fp32_vector, sparse fp8_matrix, or given") \
    X(double, peak_flops, plain, "That rate") \
    X(double, bandwidth_bytes_per_s, plain, "The memory roof") \
    X(bool, measured, plain, "Whether the roofs were measured rather than rated") \
    X(double, ridge, plain, "The operations per byte at which the roofs meet") \
    X(std::optional<double>, intensity, plain, "The kernel's operations per byte; none if it moves no bytes") \
    X(Bound, bound, plain, "The roof that is the lower at that intensity", Bound::memory) \
    X(double, best_seconds, plain, "max(flops / peak, bytes / bandwidth)") \
    X(double, attainable_flops, plain, "Operations a second at that time") \
    X(std::optional<double>, achieved_flops, plain, "Operations a second at the time taken") \
    X(std::optional<double>, achieved_bytes_per_s, plain, "Bytes a second at the time taken") \
    X(std::optional<double>, fraction_of_roof, plain, "`best_seconds` over the time taken") \
    X(std::optional<double>, fraction_of_peak, plain, "`achieved_flops` over the peak") \
    X(std::optional<double>, fraction_of_bandwidth, plain, "`achieved_bytes_per_s` over the bandwidth") \
    X(std::string, note, or_null, "How a fraction can be above 1 on this device, if one is") \
    X(bool, given, plain, "Whether a roof is the caller's own")
// clang-format on
/// What bounds a kernel, and how near it comes. In a partial result `peak` is empty, and what needs it is 0 here and
/// null in JSON and Python.
struct Roofline {
    GPUSPEC_MEMBERS(GPUSPEC_ROOFLINE_MEMBERS)
};

// clang-format off
#define GPUSPEC_ROOFLINES_MEMBERS(X) \
    X(std::vector<Roofline>, kernels, plain, "One for each kernel, in order")
// clang-format on
/// Many kernels on one device.
struct Rooflines {
    GPUSPEC_MEMBERS(GPUSPEC_ROOFLINES_MEMBERS)

    /// Its `kernels`, for the functions that take a list.
    operator const std::vector<Roofline>&() const { return kernels; }
};

/// Sets a kernel, or each of many, against the device's peak for its type and its bandwidth. Throws InputError for
/// impossible counts. If a roof is unknown or absent, throws an Inconclusive of a Roofline or of Rooflines, with the
/// remedy. `catalog`, as in Options, is where an ambiguous device's candidates are.
Roofline roofline(const Device& device, const Kernel& kernel, const std::string& catalog = {});
std::vector<Roofline> roofline(const Device& device, const std::vector<Kernel>& kernels,
                               const std::string& catalog = {});

/// Reads an array of objects with the keys `name`, `dtype`, `flops`, `bytes`, `seconds`, `unit`, `sparse` and
/// `accumulate`; also `{"kernels": [...]}` and JSON lines. `dtype` and `options` apply where a kernel names none.
/// Throws an InputError that names `origin` and the kernel.
std::vector<Kernel> kernels_from_json(std::string_view json, std::optional<DType> dtype = {},
                                      const PeakOptions& options = {}, std::string_view origin = "kernels");
/// The same from a file, which may also be CSV with those columns.
std::vector<Kernel> read_kernels(const std::string& path, std::optional<DType> dtype = {},
                                 const PeakOptions& options = {});

/// What `gpuspec roofline --json` prints.
std::string to_json(const Roofline& result);
std::string to_json(const std::vector<Roofline>& results);
/// What `gpuspec roofline` prints.
std::string to_text(const Roofline& result, Style style = {});
std::string to_text(const std::vector<Roofline>& results, Style style = {});
/// A log-log plot. Throws InputError unless there is a result, and all are whole and of one device.
std::string to_svg(const Roofline& result);
std::string to_svg(const std::vector<Roofline>& results);

/// The passes that a token takes. `recompute` is training that runs the forward pass twice, which gives hardware
/// rather than model utilisation.
enum class Pass : unsigned char { training, recompute, inference };
GPUSPEC_SPELL(Pass, "training", "recompute", "inference")

/// A model's shape, for `transformer_flops`.
struct Transformer {
    double parameters = 0;       ///< Those that one token is multiplied by: of a mixture of experts, the active ones.
    int layers = 0;              ///< Give this and the next three to count attention, or none of them.
    int heads = 0;               ///< Query heads.
    int head_size = 0;           ///< The dimensions of one head.
    int sequence_length = 0;     ///< In tokens.
    bool causal = false;         ///< Count half of the attention square.
    Pass pass = Pass::training;  ///< Which passes count.
};

// clang-format off
#define GPUSPEC_TOKEN_COST_MEMBERS(X) \
    X(double, flops_per_token, plain, "The operations for one token") \
    X(std::string, convention, plain, "The formula, in words") \
    X(bool, inference, plain, "Whether only the forward pass is counted")
// clang-format on
/// A model's operations for one token.
struct TokenCost {
    GPUSPEC_MEMBERS(GPUSPEC_TOKEN_COST_MEMBERS)
};

/// A token's operations, by default as PaLM counts them: 6 x parameters + 12 x layers x heads x head size x sequence
/// length. Throws InputError.
TokenCost transformer_flops(const Transformer& model);

// clang-format off
#define GPUSPEC_WORKLOAD_MEMBERS(X) \
    X(DType, dtype, plain, "The job's type", DType::bf16) \
    X(double, flops_per_token, plain, "The operations for one token") \
    X(double, tokens_per_second, plain, "Of the whole job") \
    X(int, devices, plain, "In the job, as the runtime lists them: an MI250X is two", 1) \
    X(PeakOptions, options, spread, "") \
    X(std::string, convention, or_null, "How `flops_per_token` was counted") \
    X(std::optional<double>, bytes_per_token, plain, "The memory traffic for one token, of all devices together") \
    X(bool, inference, plain, "Whether the job is known to be inference")
// clang-format on
/// A training or inference job.
struct Workload {
    GPUSPEC_MEMBERS(GPUSPEC_WORKLOAD_MEMBERS)
};

// clang-format off
#define GPUSPEC_UTILISATION_MEMBERS(X) \
    X(std::string, device, plain, "What the device is called") \
    X(Workload, workload, spread, "") \
    X(std::string, peak, or_null, "Which rate is the yardstick, such as bf16_matrix") \
    X(double, peak_flops, plain, "That rate, of one device") \
    X(bool, measured, plain, "Whether it was measured rather than rated") \
    X(double, achieved_flops, plain, "Of one device") \
    X(double, mfu, plain, "`achieved_flops` over the peak") \
    X(std::string, note, or_null, "How a share can be above 1, if one is, or why `mfu` may mislead") \
    X(std::optional<double>, bandwidth_bytes_per_s, plain, "The memory roof of one device, given `bytes_per_token`") \
    X(std::optional<double>, achieved_bytes_per_s, plain, "Of one device") \
    X(std::optional<double>, mbu, plain, "`achieved_bytes_per_s` over the bandwidth") \
    X(bool, given, plain, "Whether a roof is the caller's own")
// clang-format on
/// A job's share of the peak and of the bandwidth. A partial result has only one of `mfu` and `mbu`. Without the first,
/// `peak` is empty, as in a Roofline.
struct Utilisation {
    GPUSPEC_MEMBERS(GPUSPEC_UTILISATION_MEMBERS)
};

/// The utilisation of a job on devices like this one. Throws as `roofline` does, an Inconclusive of a Utilisation.
Utilisation mfu(const Device& device, const Workload& workload, const std::string& catalog = {});

/// What `gpuspec mfu --json` prints.
std::string to_json(const Utilisation& result);
/// What `gpuspec mfu` prints.
std::string to_text(const Utilisation& result, Style style = {});

/// The keys of the partial result, if there is one, with `error` and `candidates`.
template <class Result>
std::string to_json(const Inconclusive<Result>& error);
/// The candidates' answers, else the partial one, else nothing.
std::string to_text(const Inconclusive<Roofline>& error, Style style = {});
std::string to_text(const Inconclusive<Rooflines>& error, Style style = {});
std::string to_text(const Inconclusive<Utilisation>& error, Style style = {});

}  // namespace gpuspec
