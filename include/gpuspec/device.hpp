// What is known of one GPU, and of the host. The fields are listed in fields.hpp.
//
//     const gpuspec::Device gpu = gpuspec::lookup("RTX 4090");  // or gpuspec::device(0)
//     assert(gpu.arch == "sm_89" && gpu.has(gpuspec::Feature::fp8_mma));
//     if (const auto peak = gpu.peak(gpuspec::DType::bf16)) std::cout << gpu.label() << ": " << *peak / 1e12 << '\n';
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "gpuspec/arch.hpp"
#include "gpuspec/fields.hpp"
#include "gpuspec/peak.hpp"

namespace gpuspec {

/// How well a device fits the catalog. A `derived` one is an unlisted chip of a known architecture.
enum class Match : unsigned char { exact, ambiguous, derived, none };
GPUSPEC_SPELL(Match, "exact", "ambiguous", "derived", "none")

/// What sort of device it is. The last two are no GPUs: a TPU and its like, and the NPU in a laptop's or desktop's
/// processor.
enum class Kind : unsigned char { discrete, integrated, partition, virtual_gpu, accelerator, npu };
GPUSPEC_SPELL(Kind, "discrete", "integrated", "partition", "virtual", "accelerator", "npu")

/// Whether this process can use a device, and if not, why.
enum class State : unsigned char { ready, hidden, no_driver, no_access, asleep, failed };
GPUSPEC_SPELL(State, "ready", "hidden", "no_driver", "no_access", "asleep", "failed")

/// The prefix under which frameworks number a device, as in `cuda:0`.
enum class Runtime : unsigned char { cuda, hip, xpu, mps, xla, hpu, npu, neuron, tt };
GPUSPEC_SPELL(Runtime, "cuda", "hip", "xpu", "mps", "xla", "hpu", "npu", "neuron", "tt")

/// What `Device::reason` is about.
enum class Reason : unsigned char { state, no_ordinal, no_runtime, unknown_share, clock_range, no_rating };
GPUSPEC_SPELL(Reason, "state", "no_ordinal", "no_runtime", "unknown_share", "clock_range", "no_rating")

/// NVIDIA's version of an architecture, such as 8.6.
struct ComputeCapability {
    int major = 0;  ///< The 8 of 8.6.
    int minor = 0;  ///< The 6 of 8.6.

    auto operator<=>(const ComputeCapability&) const = default;
};

/// A list of texts.
using Names = std::vector<std::string>;

/// The bounds of a number that has no single value.
struct Range {
    std::string_view name;  ///< A numeric field's short name: `bf16`, `compute_units`. Valid for good.
    double low = 0;         ///< In the field's unit.
    double high = 0;        ///< In the field's unit.

    bool operator==(const Range&) const = default;
};

/// The names of the features in a set.
Names feature_names(Features features);
/// The feature of that name. Throws an InputError that lists the features.
Feature parse_feature(std::string_view text);

#define GPUSPEC_MEMBER(type, name, unit, description) Fact<type> name;

/// What dpctl's `intel_device_info` gives.
struct IntelInfo {
    GPUSPEC_INTEL_FIELDS(GPUSPEC_MEMBER)
};

/// One GPU or product. Each field is a Fact, and so may be unknown.
struct Device {
    GPUSPEC_DEVICE_FIELDS(GPUSPEC_MEMBER)
    Peaks peak_flops;           ///< Dense.
    Peaks sparse_peak_flops;    ///< With 2:4 sparsity; the types and the narrow matrix rates only.
    IntelInfo intel;            ///< Unknown off Intel.
    std::vector<Range> ranges;  ///< Each number on which the candidates differ, or that is rated as a range.

    /// The faster of the vector and the matrix rate for a type, in operations a second; unknown if a rate that may be
    /// the faster is unknown. Throws InputError for an accumulator that the type never has.
    Fact<double> peak(DType dtype, const PeakOptions& options = {}) const;

    /// The bounds of a numeric field or peak: its entry in `ranges`, else its value at both ends, else nothing. Throws
    /// InputError if there is no such field.
    std::optional<Range> range(std::string_view field) const;

    /// True only where the feature is known to be there.
    bool has(Feature feature) const { return features && features->has(feature); }

    /// The product, else the driver's name, else the candidates or the PCI id: something to call the device by.
    std::string label() const;
};

/// The machine, as far as this process may use it.
struct Host {
    GPUSPEC_HOST_FIELDS(GPUSPEC_MEMBER)
};

#undef GPUSPEC_MEMBER

}  // namespace gpuspec
