// How many blocks of a kernel stay resident on one SM or CU, and what stops there being more.
//
//     const auto result = gpuspec::occupancy(*gpuspec::find_arch("sm_90"), {.threads = 256, .registers = 72});
//     assert(result.blocks_per_unit == 3 && result.limited_by == gpuspec::Limit::registers);
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpuspec/output.hpp"

namespace gpuspec {

// clang-format off
#define GPUSPEC_LAUNCH_MEMBERS(X) \
    X(int, threads, plain, "In one block") \
    X(int, registers, plain, "Of one thread; on AMD VGPRs, with the AGPRs from gfx90a on") \
    X(std::int64_t, shared_bytes, plain, "Of one block, static plus dynamic; the opt-in limit applies") \
    X(int, barriers, plain, "NVIDIA: named barriers of one block, which count from Hopper on", 1) \
    X(int, scalar_registers, plain, "AMD: SGPRs of one wave, which count before RDNA") \
    X(int, warp_size, plain, "64 for a wave64 build on RDNA; 0 is the architecture's own") \
    X(bool, cu_mode, plain, "RDNA: built with -mcumode, so that a block cannot span the two CUs of a WGP")
// clang-format on
/// What one block of a kernel needs.
struct Launch {
    GPUSPEC_MEMBERS(GPUSPEC_LAUNCH_MEMBERS)
};

/// What stops there being more blocks. Of limits that tie, the first is reported: easing a later one gains nothing.
enum class Limit : unsigned char { threads, warps, blocks, registers, scalar_registers, shared_memory, barriers };
GPUSPEC_SPELL(Limit, "threads", "warps", "blocks", "registers", "scalar_registers", "shared_memory", "barriers")

// clang-format off
#define GPUSPEC_OCCUPANCY_MEMBERS(X) \
    X(double, blocks_per_unit, whole, "Resident blocks, or 0; whole, except on RDNA, where two CUs may share one") \
    X(double, warps_per_unit, whole, "Resident warps") \
    X(double, occupancy, plain, "Resident warps over the most that a unit holds") \
    X(Limit, limited_by, plain, "What stops there being more", Limit::warps)
// clang-format on
/// How much of a kernel one SM or CU holds.
struct Occupancy {
    GPUSPEC_MEMBERS(GPUSPEC_OCCUPANCY_MEMBERS)
};

/// The occupancy of a launch; one that cannot fit has 0 blocks. Throws InputError for a meaningless one, and NoAnswer
/// off NVIDIA and AMD.
Occupancy occupancy(const Arch& arch, const Launch& launch);

// clang-format off
#define GPUSPEC_BLOCK_SIZE_MEMBERS(X) \
    X(int, threads, plain, "In one block") \
    X(Occupancy, result, spread, "")
// clang-format on
/// The occupancy at one block size.
struct BlockSize {
    GPUSPEC_MEMBERS(GPUSPEC_BLOCK_SIZE_MEMBERS)
};

// clang-format off
#define GPUSPEC_OCCUPANCY_REPORT_MEMBERS(X) \
    X(const Arch*, arch, plain, "The architecture") \
    X(Launch, launch, spread, "") \
    X(Occupancy, result, spread, "") \
    X(std::string, reason, plain, "`limited_by` as a sentence, with its figures") \
    X(std::optional<int>, best_block_size, plain, "The largest that keeps the most threads resident, if any fits") \
    X(std::vector<BlockSize>, block_sizes, plain, "Every whole number of warps, with the same registers and memory") \
    X(std::string, kernel, or_null, "The kernel whose file gave the registers and memory")
// clang-format on
/// An occupancy with its reason, and what other block sizes would give.
struct OccupancyReport {
    GPUSPEC_MEMBERS(GPUSPEC_OCCUPANCY_REPORT_MEMBERS)
};

/// The same as a whole report. `max_threads`, a kernel's launch bounds, ends the block sizes.
OccupancyReport explain_occupancy(const Arch& arch, const Launch& launch, std::optional<int> max_threads = {});

/// What `gpuspec occupancy --json` prints.
std::string to_json(const OccupancyReport& report);
/// What `gpuspec occupancy` prints, with a chart over block sizes.
std::string to_text(const OccupancyReport& report, Style style = {});

}  // namespace gpuspec
