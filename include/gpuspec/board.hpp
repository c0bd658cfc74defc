// How a GPU is wired, and what is wrong with it. Only a survey (`Options::survey`) asks the drivers for this.
// `detect` is in report.hpp, which includes this header.
//
//     const gpuspec::Report report = gpuspec::detect({.survey = true});
//     for (const gpuspec::Board& board : report.boards)
//         for (const auto& fault : board.faults) std::cerr << fault.problem << ": " << fault.remedy << '\n';
#pragma once

#include "gpuspec/device.hpp"
#include "gpuspec/members.hpp"

namespace gpuspec {

/// A `note` costs only certainty, a `degraded` GPU runs below its rating, and a `critical` one should get no work.
enum class Weight : unsigned char { note, degraded, critical };
GPUSPEC_SPELL(Weight, "note", "degraded", "critical")

// clang-format off
/// What a finding is about.
enum class Concern : unsigned char {
    access, identity, memory_errors, recovery, fabric, link, pcie, power, slowdown, clock, memory, bandwidth, firmware, speed
};
GPUSPEC_SPELL(Concern, "access", "identity", "memory_errors", "recovery", "fabric", "link", "pcie", "power", "slowdown",
              "clock", "memory", "bandwidth", "firmware", "speed")

#define GPUSPEC_FINDING_MEMBERS(X) \
    X(bool, blocks_use, plain, "Whether the weight is critical") \
    X(std::string, subject, plain, "A device or a probe") \
    X(std::string, problem, plain, "What is wrong") \
    X(std::string, remedy, plain, "What to do") \
    X(Weight, weight, plain, "How much it matters") \
    X(Concern, concern, plain, "What it is about") \
    X(std::string, evidence, or_null, "The call, file or measurement that showed it") \
    X(std::vector<std::size_t>, places, plain, "The devices that have it, by their places in the report")
// clang-format on
/// Why a GPU cannot be used, or runs below its rating.
struct Finding {
    GPUSPEC_MEMBERS(GPUSPEC_FINDING_MEMBERS)
};

/// The way between two devices, nearest first. `system` is across sockets.
enum class Via : unsigned char { same_board, nvlink, xgmi, xelink, pcie_switch, host_bridge, system };
GPUSPEC_SPELL(Via, "same_board", "nvlink", "xgmi", "xelink", "pcie_switch", "host_bridge", "system")

/// Whether it is NVLink, xGMI or Xe Link.
constexpr bool is_vendor_link(Via via) { return via > Via::same_board && via < Via::pcie_switch; }

// clang-format off
#define GPUSPEC_ROUTE_MEMBERS(X) \
    X(std::size_t, peer, plain, "An index into the report's `boards`") \
    X(Via, via, plain, "The way") \
    X(std::optional<int>, links, plain, "How many of the vendor's links lead there") \
    X(std::optional<double>, bandwidth_bytes_per_s, plain, "What they carry in one direction") \
    X(bool, switched, plain, "Whether they go through the vendor's switch, and so serve every peer")
// clang-format on
/// The way from one board to another, as its driver tells it.
struct Route {
    GPUSPEC_MEMBERS(GPUSPEC_ROUTE_MEMBERS)
};

// clang-format off
#define GPUSPEC_BOARD_MEMBERS(X) \
    X(std::vector<std::size_t>, places, plain, "Its devices, by their places in the report") \
    X(std::optional<int>, numa_node, plain, "The nearest NUMA node") \
    X(std::optional<int>, socket, plain, "The processor that it hangs on") \
    X(std::optional<std::string>, cpus, plain, "The nearest CPUs, as taskset takes them") \
    X(std::optional<std::string>, pci_root, plain, "The host bridge above it") \
    X(Names, pcie_switches, plain, "Those that it shares with another GPU or with its adapter, the outermost first") \
    X(std::optional<double>, pcie_bandwidth_bytes_per_s, plain, "What its own PCIe link carries in one direction") \
    X(std::optional<std::string>, nic, plain, "The nearest network adapter") \
    X(std::optional<Via>, nic_via, plain, "The way to that") \
    X(bool, links_asked, plain, "Whether its driver answered about the vendor's links") \
    X(bool, links_all_shown, plain, "False where a link to a GPU of another guest or job looks like one that is down") \
    X(bool, links_unused, plain, "Whether it is divided in a way that leaves its links idle") \
    X(std::optional<int>, links_up, plain, "The vendor's links that work") \
    X(int, links_to_switch, plain, "Those of them that end at the vendor's switch") \
    X(std::optional<double>, link_rate_bytes_per_s, plain, "What the slowest of them carries in one direction") \
    X(std::vector<Route>, routes, plain, "What its driver says of the way to other boards") \
    X(std::optional<std::string>, firmware, plain, "The version of its video BIOS") \
    X(std::optional<double>, enforced_power_w, plain, "The power limit in force") \
    X(std::vector<Finding>, faults, plain, "What its driver says is wrong")
// clang-format on
/// One GPU with all of its partitions. A die or tile that has links of its own is one too.
struct Board {
    GPUSPEC_MEMBERS(GPUSPEC_BOARD_MEMBERS)
};

}  // namespace gpuspec
