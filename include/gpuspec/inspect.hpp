// The GPU code in wheels, libraries and folders, and whether it runs on a GPU. Files are read, never loaded.
//
//     const gpuspec::Inspection found = gpuspec::inspect({"ops.whl"}, {.chip = "RTX 5090"});
//     for (const gpuspec::InspectedFile& file : found.files)
//         if (file.needed && file.runs == gpuspec::Coverage::none)
//             std::cerr << file.path << ": " << file.reason << '\n';
#pragma once

#include <functional>

#include "gpuspec/occupancy.hpp"
#include "gpuspec/subject.hpp"

namespace gpuspec {

// clang-format off
#define GPUSPEC_COMPILED_KERNEL_MEMBERS(X) \
    X(std::string, name, plain, "Demangled, where the C++ runtime can do it") \
    X(std::string, symbol, plain, "As the file has it") \
    X(std::string, target, plain, "What it was built for") \
    X(std::optional<int>, registers, plain, "Of one thread; on AMD VGPRs, with the AGPRs from gfx90a on") \
    X(std::optional<int>, shared_bytes, plain, "Its own static shared memory, as `ptxas -v` gives it") \
    X(std::optional<int>, stack_bytes, plain, "Of one thread, with its spills; unknown if it recurses") \
    X(std::optional<int>, spilled_registers, plain, "AMD: VGPRs that are kept in memory") \
    X(std::optional<int>, scalar_registers, plain, "AMD: SGPRs of one wave") \
    X(std::optional<int>, barriers, plain, "NVIDIA: named barriers of one block") \
    X(std::optional<int>, warp_size, plain, "AMD: 32 or 64") \
    X(std::optional<bool>, cu_mode, plain, "RDNA: whether it was built with -mcumode") \
    X(std::optional<int>, max_threads, plain, "Its launch bounds") \
    X(std::optional<int>, threads, plain, "The block of `occupancy`: the launch bounds, else the best size") \
    X(std::optional<double>, occupancy, plain, "Without dynamic shared memory, and so an upper bound") \
    X(std::optional<Limit>, limited_by, plain, "What stops there being more")
// clang-format on
/// One kernel for one target.
struct CompiledKernel {
    GPUSPEC_MEMBERS(GPUSPEC_COMPILED_KERNEL_MEMBERS)
};

/// How much of the code a GPU can run. Only `none` is a sure failure: libraries hold kernels for other GPUs on purpose.
enum class Coverage : unsigned char { none, some, all };
GPUSPEC_SPELL(Coverage, "none", "some", "all")

// clang-format off
#define GPUSPEC_INSPECTED_FILE_MEMBERS(X) \
    X(std::string, path, plain, "A member of a wheel is named as if the wheel were a folder") \
    X(std::string, package, plain, "Its wheel or installed package, else the path that was given") \
    X(Names, targets, plain, "Binaries (sm_90a, gfx942), PTX (compute_80) and others (lto_90, spir64)") \
    X(Names, families, plain, "Without a GPU to judge by, the families that can run all of it") \
    X(std::optional<Coverage>, runs, plain, "Unknown if that cannot be told, or there is no GPU to judge by") \
    X(std::string, reason, plain, "`runs` or `families` as a sentence") \
    X(std::string, remedy, or_null, "What to do where code is lacking") \
    X(bool, needed, plain, "False for an alternative that its package would not load on this GPU", true) \
    X(Names, loads, plain, "The targets that the GPU would load") \
    X(bool, compiled_at_load, plain, "Whether the driver must first compile some of them") \
    X(int, modules, plain, "Source files with kernels; the runtime picks a target for each") \
    X(std::optional<int>, modules_with_code, plain, "Those that the GPU can run") \
    X(Names, missing_kernels, plain, "Kernels that lack code: the first few, or all if kernels are asked for") \
    X(std::string, error, or_null, "Why it could not be read") \
    X(std::vector<CompiledKernel>, kernels, plain, "If asked for: those that the GPU would load, or without one all")
// clang-format on
/// The GPU code of one file.
struct InspectedFile {
    GPUSPEC_MEMBERS(GPUSPEC_INSPECTED_FILE_MEMBERS)
};

// clang-format off
#define GPUSPEC_INSPECTED_PACKAGE_MEMBERS(X) \
    X(std::string, name, plain, "As in its files' `package`") \
    X(std::optional<Coverage>, runs, plain, "The worst of the files that it needs") \
    X(std::string, reason, plain, "That as a sentence") \
    X(std::string, remedy, or_null, "What to do where code is lacking")
// clang-format on
/// Whether a package's files run.
struct InspectedPackage {
    GPUSPEC_MEMBERS(GPUSPEC_INSPECTED_PACKAGE_MEMBERS)
};

// clang-format off
#define GPUSPEC_INSPECTION_MEMBERS(X) \
    X(std::string, gpu, or_null, "The GPU that it was judged by") \
    X(std::vector<InspectedPackage>, packages, plain, "Those that have GPU code") \
    X(std::vector<InspectedFile>, files, plain, "Those that were named, have GPU code or could not be read")
// clang-format on
/// The GPU code in files, and whether it runs.
struct Inspection {
    GPUSPEC_MEMBERS(GPUSPEC_INSPECTION_MEMBERS)
};

/// An order of kernels. Each puts the most costly kernel first, except `name`.
enum class KernelOrder : unsigned char { name, registers, shared, stack, occupancy };
GPUSPEC_SPELL(KernelOrder, "name", "registers", "shared", "stack", "occupancy")

/// Called on the caller's thread with the fraction done: ten times a second, and with 1 at the end. It may throw to
/// stop the work.
using OnProgress = std::function<void(double)>;

/// What `inspect` lists besides each file's targets and verdict.
struct InspectOptions {
    bool kernels = false;                  ///< List each file's kernels. The next two imply it.
    std::string kernel = {};               ///< Only those whose name or symbol holds this text, in any case.
    std::optional<KernelOrder> sort = {};  ///< By default they are in the file's order.
    bool any_gpu = false;                  ///< Judge by no GPU, even if there is one here.
    OnProgress on_progress = {};           ///< For a progress bar, or a way to cancel.
};

/// Reads files, wheels and folders, and judges each by the subject; a detected device adds its driver's version. With
/// no subject named and no GPU here, each file gets its `families`. Throws InputError for a path that does not exist. A
/// file that cannot be read gets an `error`, and the others are still read.
Inspection inspect(const Names& paths, const Subject& subject = {}, const InspectOptions& options = {});

/// One verdict on all the files: no if a package has no code in a file that it needs, and unknown if that cannot be
/// told. Throws NoAnswer without a GPU.
Compatibility can_run_files(const Names& paths, const Subject& subject = {}, const OnProgress& on_progress = {});

/// Whether `can_run`'s text is meant as a file or folder, and not as a compile target.
bool names_a_path(const std::string& text);

/// What a kernel's file leaves to its launch.
struct KernelLaunch {
    std::string kernel = {};          ///< Its symbol, its name, or part of either. A file's only kernel needs none.
    std::optional<int> threads = {};  ///< By default its launch bounds, else the best size.
    std::int64_t dynamic_shared_bytes = 0;  ///< Of one block, on top of the kernel's static memory.
};

/// The occupancy of a kernel in anything that `inspect` reads, or in a log of `ptxas -v`; `-` is a log on standard
/// input. Without a GPU, the kernel's own target is taken. Throws NoAnswer unless exactly one kernel fits.
OccupancyReport kernel_occupancy(const std::string& path, const KernelLaunch& launch, const Subject& subject = {});

/// What `gpuspec inspect --json` prints.
std::string to_json(const Inspection& inspection);
/// What `gpuspec inspect` prints.
std::string to_text(const Inspection& inspection, Style style = {});

}  // namespace gpuspec
