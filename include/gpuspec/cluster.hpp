// Gates for job scripts, the formats of cluster tools, and many machines at once.
//
//     const gpuspec::Report report = gpuspec::detect();
//     const gpuspec::Verdict verdict = gpuspec::require(report, {"count>=8", "fp8_mma"});
//     if (!verdict.met) std::cerr << gpuspec::to_text(verdict);
//
//     std::cout << gpuspec::to_export(report, gpuspec::ExportFormat::prometheus);
#pragma once

#include "gpuspec/output.hpp"

namespace gpuspec {

// clang-format off
#define GPUSPEC_REQUIREMENT_MEMBERS(X) \
    X(std::string, condition, plain, "As it was given") \
    X(bool, met, plain, "Unknown is unmet") \
    X(std::string, found, or_null, "What the machine has instead, if it is unmet")
// clang-format on
/// One condition of a gate.
struct Requirement {
    GPUSPEC_MEMBERS(GPUSPEC_REQUIREMENT_MEMBERS)
};

// clang-format off
#define GPUSPEC_VERDICT_MEMBERS(X) \
    X(bool, met, plain, "Whether every condition is") \
    X(std::vector<Requirement>, conditions, plain, "Each one, in order")
// clang-format on
/// Whether the GPUs meet a gate's conditions.
struct Verdict {
    GPUSPEC_MEMBERS(GPUSPEC_VERDICT_MEMBERS)
};

/// Checks conditions such as `count>=8`, `memory>=79GiB` and `fp8_mma`. One on a device must hold on every device,
/// over the whole of a range, and there must be a device. Unknown is unmet. A malformed condition throws InputError.
/// `catalog`, as in Options, is where a product's name is looked up.
Verdict require(const std::vector<Device>& devices, const Names& conditions, const std::string& catalog = {});
/// The same on the main runtime's visible devices.
Verdict require(const Report& report, const Names& conditions, const std::string& catalog = {});

/// What `gpuspec require --json` prints.
std::string to_json(const Verdict& verdict);
/// A line for each unmet condition.
std::string to_text(const Verdict& verdict);

/// Prometheus' text format, and a feature file of Kubernetes' Node Feature Discovery.
enum class ExportFormat : unsigned char { prometheus, nfd };
GPUSPEC_SPELL(ExportFormat, "prometheus", "nfd")

/// What `gpuspec export` prints.
std::string to_export(const Report& report, ExportFormat format);
/// Writes that to a file, which it replaces in one step, so that a collector never reads a part. Throws InputError.
void write_export(const Report& report, ExportFormat format, const std::string& path);

// clang-format off
#define GPUSPEC_TOTALS_MEMBERS(X) \
    X(std::int64_t, gpus, plain, "How many devices") \
    X(std::optional<double>, memory_bytes, whole, "A memory that devices share counts once", 0) \
    X(std::optional<double>, bandwidth_bytes_per_s, plain, "As does its bandwidth", 0) \
    X(ByPeak<std::optional<double>>, peak_flops, plain, "Under the keys of a device's `peak_flops`") \
    X(std::int64_t, nodes, plain, "How many machines; 0 outside a fleet")
// clang-format on
/// Sums over devices. A sum is unknown if one of its terms is.
struct Totals {
    GPUSPEC_MEMBERS(GPUSPEC_TOTALS_MEMBERS)
};

/// Adds up the devices' memory, bandwidth and peaks.
Totals totals(const std::vector<Device>& devices);

// clang-format off
#define GPUSPEC_NODE_GROUP_MEMBERS(X) \
    X(std::string, description, plain, "Such as 8x H100 SXM5 80GB") \
    X(Names, nodes, plain, "Their names") \
    X(Totals, totals, plain, "Of all of them")
// clang-format on
/// Nodes with the same visible GPUs.
struct NodeGroup {
    GPUSPEC_MEMBERS(GPUSPEC_NODE_GROUP_MEMBERS)
};

// clang-format off
#define GPUSPEC_NODE_MEMBERS(X) \
    X(std::string, name, plain, "The host's, with `origin` where others have it too; else just `origin`") \
    X(std::string, origin, plain, "The file, and the line where it holds several reports") \
    X(std::size_t, group, plain, "An index into the fleet's `groups`") \
    X(std::int64_t, gpus, plain, "Its usable GPUs, or their partitions") \
    X(std::optional<double>, memory_bytes, whole, "Their memory") \
    X(std::optional<double>, bandwidth_bytes_per_s, plain, "Their bandwidth") \
    X(std::optional<double>, share_by_memory, plain, "Of the fleet's total; unknown if that is") \
    X(std::optional<double>, share_by_bandwidth, plain, "Likewise")
// clang-format on
/// One machine of a fleet.
struct Node {
    GPUSPEC_MEMBERS(GPUSPEC_NODE_MEMBERS)
};

/// The ways in which a node can differ from its like.
enum class OddKind : unsigned char {
    missing_gpu,
    driver,
    narrow_link,
    memory,
    slow,
    unmeasured,
    unknown,
    conflict,
    health,
    link,
    power,
    clock,
    bandwidth,
    firmware
};
GPUSPEC_SPELL(OddKind, "missing_gpu", "driver", "narrow_link", "memory", "slow", "unmeasured", "unknown", "conflict",
              "health", "link", "power", "clock", "bandwidth", "firmware")

// clang-format off
#define GPUSPEC_ODDITY_MEMBERS(X) \
    X(std::string, node, plain, "Its name") \
    X(OddKind, kind, plain, "How it differs") \
    X(std::string, detail, plain, "The same in words")
// clang-format on
/// How a node differs from its like.
struct Oddity {
    GPUSPEC_MEMBERS(GPUSPEC_ODDITY_MEMBERS)
};

// clang-format off
#define GPUSPEC_DAMAGE_MEMBERS(X) \
    X(std::string, origin, plain, "Where it came from") \
    X(std::string, problem, plain, "What is wrong with it")
// clang-format on
/// A report that could not be read.
struct Damage {
    GPUSPEC_MEMBERS(GPUSPEC_DAMAGE_MEMBERS)
};

// clang-format off
#define GPUSPEC_FLEET_MEMBERS(X) \
    X(Totals, totals, plain, "Of every node") \
    X(std::vector<NodeGroup>, groups, plain, "Largest first") \
    X(std::vector<Node>, nodes, plain, "By name") \
    X(std::vector<Oddity>, odd, plain, "The nodes that differ from their like") \
    X(std::vector<Damage>, damaged, plain, "What could not be read, and so counts nowhere") \
    X(Names, duplicates, plain, "Hosts seen more than once; the last report of each counts") \
    X(Names, skipped, plain, "What the folders hold besides reports, measurements and subfolders of those")
// clang-format on
/// Many machines: their totals, their groups and the odd ones.
struct Fleet {
    GPUSPEC_MEMBERS(GPUSPEC_FLEET_MEMBERS)
};

/// Reads reports (`list --json`) and measurements (`measure --json`) from files that hold one or many, from folders
/// and their subfolders, or from `-`. Throws InputError only if nothing at all can be read.
Fleet fleet(const Names& paths);

// clang-format off
#define GPUSPEC_NODE_ANSWER_MEMBERS(X) \
    X(std::string, origin, plain, "What to call it in a message") \
    X(std::string, json, plain, "A report or measurements, as in a file") \
    X(std::string, error, plain, "Why there is no `json`") \
    X(std::string, name, plain, "The node's name, in place of its host's")
// clang-format on
/// What one node answered.
struct NodeAnswer {
    GPUSPEC_MEMBERS(GPUSPEC_NODE_ANSWER_MEMBERS)
};

/// The same from memory. Damage never throws.
Fleet fleet_from_json(const std::vector<NodeAnswer>& answers);

/// What `gpuspec fleet --json` prints.
std::string to_json(const Fleet& fleet);
/// What `gpuspec fleet` prints. Long lists are cut short unless `in_full`.
std::string to_text(const Fleet& fleet, Style style = {}, bool in_full = false);

}  // namespace gpuspec
