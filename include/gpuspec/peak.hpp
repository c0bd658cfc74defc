// The kinds of peak rate, and how to ask for one.
//
//     const gpuspec::Device gpu = gpuspec::lookup("RTX 4090");
//     const gpuspec::DType half = gpuspec::parse_dtype("torch.float16");
//     assert(gpu.peak(half) == gpu.peak_flops[gpuspec::Peak::fp16_matrix]);
//     assert(*gpu.peak(half, {.sparse = true}) == 2 * *gpu.peak(half));
#pragma once

#include <array>
#include <optional>

#include "gpuspec/fact.hpp"
#include "gpuspec/members.hpp"

namespace gpuspec {

/// The types that have a peak. `fp32` is never TF32.
enum class DType : unsigned char { fp64, fp32, tf32, fp16, bf16, fp8, int8, fp4 };
GPUSPEC_SPELL(DType, "fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "int8", "fp4")

/// The type of that name, also as frameworks spell it: `torch.bfloat16`, `half`, `float8_e4m3fn`. Throws InputError.
DType parse_dtype(std::string_view text);

/// Formats with a scale for each block of values: OCP's MXFP8 and MXFP4, and NVIDIA's NVFP4.
enum class BlockScaling : unsigned char { mx, nv };
GPUSPEC_SPELL(BlockScaling, "mx", "nv")

/// A type, with its block scaling if it has one.
struct Format {
    DType dtype;                                     ///< Of the values.
    std::optional<BlockScaling> block_scaling = {};  ///< For `PeakOptions`.
};

/// As `parse_dtype`, and also `mxfp8`, `mxfp4` and `nvfp4`.
Format parse_format(std::string_view text);

/// A GPU's ordinary lanes, or its tensor or matrix cores.
enum class Unit : unsigned char { vector, matrix };
GPUSPEC_SPELL(Unit, "vector", "matrix")

// clang-format off
#define GPUSPEC_PEAK_OPTIONS_MEMBERS(X) \
    X(std::optional<Unit>, unit, plain, "The unit, if not just the faster one is meant") \
    X(bool, sparse, plain, "Whether the peak is the one with 2:4 structured sparsity") \
    X(std::optional<DType>, accumulate, plain, "The accumulator's type, if not FP32 (INT32, FP64)") \
    X(std::optional<BlockScaling>, block_scaling, plain, "mx for MXFP8 and MXFP4, nv for NVFP4")
// clang-format on
/// Which of a type's rates is meant.
struct PeakOptions {
    GPUSPEC_MEMBERS(GPUSPEC_PEAK_OPTIONS_MEMBERS)
};

// clang-format off
#define GPUSPEC_TYPE_PEAKS(X) X(fp64) X(fp32) X(tf32) X(fp16) X(bf16) X(fp8) X(int8) X(fp4)
#define GPUSPEC_VECTOR_PEAKS(X) X(fp64_vector) X(fp32_vector) X(fp16_vector) X(bf16_vector) X(int8_vector)
#define GPUSPEC_WIDE_MATRIX_PEAKS(X) X(fp64_matrix) X(fp32_matrix)
#define GPUSPEC_NARROW_MATRIX_PEAKS(X) X(tf32_matrix) X(fp16_matrix) X(bf16_matrix) X(fp8_matrix) X(int8_matrix) \
    X(fp4_matrix) X(fp16_matrix_fp16acc) X(fp8_matrix_fp16acc)
#define GPUSPEC_PEAKS(X) \
    GPUSPEC_TYPE_PEAKS(X) GPUSPEC_VECTOR_PEAKS(X) GPUSPEC_WIDE_MATRIX_PEAKS(X) GPUSPEC_NARROW_MATRIX_PEAKS(X)
// clang-format on

/// The keys of `peak_flops`: each type's peak, on the faster unit, and then the units' own rates.
enum class Peak : unsigned char {
#define GPUSPEC_ITEM(name) name,
    GPUSPEC_PEAKS(GPUSPEC_ITEM)
#undef GPUSPEC_ITEM
};
#define GPUSPEC_ITEM(name) #name,
GPUSPEC_SPELL(Peak, GPUSPEC_PEAKS(GPUSPEC_ITEM))
#undef GPUSPEC_ITEM

/// How many keys there are.
inline constexpr std::size_t peak_count = Peak_spellings.size();

/// Every key, in order.
inline constexpr auto all_peaks = [] {
    std::array<Peak, peak_count> peaks{};
    for (std::size_t i = 0; i < peak_count; ++i) peaks[i] = static_cast<Peak>(i);
    return peaks;
}();

/// The keys of the types' peaks.
inline constexpr auto type_peaks = std::span(all_peaks).first<DType_spellings.size()>();
/// The keys of the units' own rates.
inline constexpr auto unit_peaks = std::span(all_peaks).subspan<DType_spellings.size()>();

/// The key of a type's peak.
constexpr Peak peak_of(DType dtype) { return static_cast<Peak>(dtype); }

/// Matrix rates for TF32 and narrower types: those that sparsity can double, and that may have a clock of their own.
constexpr bool is_narrow_matrix(Peak peak) { return peak >= Peak::tf32_matrix; }

/// A value for each key of `peak_flops`.
template <class T>
struct ByPeak {
    std::array<T, peak_count> values{};  ///< In the order of `Peak`; `[]` takes a key.

    constexpr T& operator[](Peak peak) { return values[static_cast<std::size_t>(peak)]; }
    constexpr const T& operator[](Peak peak) const { return values[static_cast<std::size_t>(peak)]; }
};

/// Operations a second. 0 means that the hardware lacks the type.
using Peaks = ByPeak<Fact<double>>;

}  // namespace gpuspec
