// Architectures by name, the compile targets that a set of GPUs needs, and whether built code runs on a GPU.
//
//     assert(gpuspec::targets({"sm_80", "sm_90"}, {.format = gpuspec::TargetFormat::cmake}).text == "80-real;90");
//     assert(gpuspec::can_run("8.0+PTX", "sm_120").verdict == gpuspec::Runs::compiled_at_load);
//     std::cout << gpuspec::visible_targets(gpuspec::detect()).text << '\n';
#pragma once

#include "gpuspec/output.hpp"

namespace gpuspec {

/// `find_arch`, but both throw a NoAnswer that says what is known instead.
const Arch& lookup_arch(std::string_view name);
const Arch& lookup_arch(const Device& device);
/// The same with just the features that the device is known to have: a GTX 1660 is sm_75 without tensor cores.
Arch product_arch(const Device& device);

/// `has`, but empty where the feature is neither established nor ruled out.
std::optional<bool> has_feature(const Arch& arch, Feature feature);
std::optional<bool> has_feature(const Device& device, Feature feature);

/// The targets that build for exactly this architecture (sm_100, sm_100f, sm_100a), or those of them that can use
/// `feature`. Empty off NVIDIA and AMD.
Names own_targets(const Arch& arch, std::optional<Feature> feature = {});

/// What `gpuspec arch --json` prints.
std::string to_json(const Arch& arch);
/// What `gpuspec arch` prints.
std::string to_text(const Arch& arch, Style style = {});
/// The whole table, as JSON.
std::string archs_json();
/// The whole table, as `gpuspec arch --list` prints it.
std::string archs_text(Style style = {});

/// Whose spelling a list of targets has.
enum class TargetFormat : unsigned char {
    torch,  ///< TORCH_CUDA_ARCH_LIST: `8.0;9.0+PTX`
    cmake,  ///< CMAKE_CUDA_ARCHITECTURES: `80-real;90`
    nvcc,   ///< `-gencode=arch=compute_80,code=sm_80 ...`
    hip,    ///< PYTORCH_ROCM_ARCH and CMAKE_HIP_ARCHITECTURES: `gfx90a;gfx942`
};
GPUSPEC_SPELL(TargetFormat, "torch", "cmake", "nvcc", "hip")

/// How to choose and spell targets.
struct TargetOptions {
    std::optional<TargetFormat> format = {};  ///< By default torch, or hip where there are only AMD GPUs.
    bool specific = false;                    ///< `a` targets, where they exist.
    std::string cuda = {};                    ///< Keep to what this toolkit accepts, such as `12.8`.
};

// clang-format off
#define GPUSPEC_TARGETS_MEMBERS(X) \
    X(TargetFormat, format, plain, "Whose spelling `text` has") \
    X(std::string, text, plain, "The value to hand to the build") \
    X(Names, targets, plain, "The same as nvcc and hipcc name them: sm_80, sm_90, compute_90") \
    X(Names, notes, plain, "Each GPU that was left out or is served by another's target")
// clang-format on
/// What to compile for.
struct Targets {
    GPUSPEC_MEMBERS(GPUSPEC_TARGETS_MEMBERS)
};

/// A binary for each architecture, and PTX for the newest. An item is a name or a list of names; `a`, `f` and `+PTX`
/// are kept where the format's tool accepts them. Throws NoAnswer if an architecture or the toolkit is
/// unknown, or nothing is left to build for.
Targets targets(const Names& architectures, const TargetOptions& options = {});
/// The same for these devices.
Targets device_targets(const std::vector<Device>& devices, const TargetOptions& options = {});
/// The same for every GPU that the masks leave, in any runtime.
Targets visible_targets(const Report& report, const TargetOptions& options = {});

/// The architectures of products, for `targets`. A name may be ambiguous if its candidates share one.
Names chip_archs(const Names& chips, const std::string& catalog = {});

/// How code runs, from worst to best. PTX is compiled at load, which takes time and a driver as new as the toolkit.
enum class Runs : unsigned char { no, unknown, compiled_at_load, native };
GPUSPEC_SPELL(Runs, "no", "unknown", "compiled_at_load", "native")

// clang-format off
#define GPUSPEC_COMPATIBILITY_MEMBERS(X) \
    X(bool, runs, plain, "Whether it is known to run; outside C++, none if the verdict is unknown") \
    X(std::string, reason, plain, "Why") \
    X(Runs, verdict, plain, "How it runs") \
    X(std::string, target, or_null, "The code that the GPU would load, such as sm_86 or compute_80")
// clang-format on
/// Whether code runs on a GPU.
struct Compatibility {
    GPUSPEC_MEMBERS(GPUSPEC_COMPATIBILITY_MEMBERS)
};

/// Whether built code runs on an architecture or a device. `target` is a binary (sm_90a, 9.0, 90-real, gfx942:xnack+,
/// gfx11-generic), PTX (compute_80, 80-virtual), both (8.0+PTX, CMake's 80), a list of those, or nvcc's flags. The
/// answer is that of the item which fits best. Throws InputError for what is no target, and NoAnswer for an unknown
/// architecture.
Compatibility can_run(std::string_view target, std::string_view arch);
Compatibility can_run(std::string_view target, const Device& device);
Compatibility can_run(const Names& targets, std::string_view arch);
Compatibility can_run(const Names& targets, const Device& device);

/// What `gpuspec targets --json` and `gpuspec can-run --json` print.
std::string to_json(const Targets& targets);
std::string to_json(const Compatibility& compatibility);

}  // namespace gpuspec
