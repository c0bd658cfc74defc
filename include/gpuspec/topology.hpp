// How a machine's GPUs reach each other, their processors and the network.
//
//     const gpuspec::Topology map = gpuspec::topology(gpuspec::detect({.survey = true}));
//     if (const gpuspec::Pair* pair = map.find(0, 1); pair && pair->bandwidth_bytes_per_s)
//         std::cout << *pair->bandwidth_bytes_per_s / 1e9 << " GB/s\n";
#pragma once

#include "gpuspec/output.hpp"

namespace gpuspec {

// clang-format off
#define GPUSPEC_SEAT_MEMBERS(X) \
    X(std::string, name, plain, "The product, else the driver's name") \
    X(std::optional<std::string>, pci_address, plain, "As in Device") \
    X(std::optional<std::string>, partition, plain, "As in Device") \
    X(std::size_t, board, plain, "The place of its board's first device") \
    X(std::optional<int>, numa_node, plain, "The nearest NUMA node") \
    X(std::optional<int>, socket, plain, "The processor that it hangs on") \
    X(std::optional<std::string>, cpus, plain, "The nearest CPUs, as taskset takes them") \
    X(Names, pcie_switches, plain, "Those that it shares with another GPU or with its adapter, the outermost first") \
    X(std::optional<std::string>, nic, plain, "The nearest network adapter") \
    X(std::optional<Via>, nic_via, plain, "The way to that") \
    X(std::optional<int>, links_up, plain, "The vendor's links that work") \
    X(int, links_to_switch, plain, "Those of them that end at the vendor's switch")

#define GPUSPEC_PAIR_MEMBERS(X) \
    X(std::size_t, a, plain, "A place in the report's devices") \
    X(std::size_t, b, plain, "A later one") \
    X(std::optional<Via>, via, plain, "The fastest way between them") \
    X(std::optional<double>, bandwidth_bytes_per_s, plain, "Its rating in one direction; partitions share their board's") \
    X(std::optional<int>, links, plain, "How many of the vendor's links it has") \
    X(bool, switched, plain, "Whether they go through the vendor's switch, so that all peers share the rate")

#define GPUSPEC_TOPOLOGY_MEMBERS(X) \
    X(std::vector<Seat>, devices, plain, "One for each of the report's devices") \
    X(std::vector<Pair>, pairs, plain, "Every pair, by `a` and then `b`") \
    X(std::vector<std::vector<std::size_t>>, groups, plain, "The places that the vendor's links join") \
    X(std::vector<Finding>, findings, plain, "What is wrong with the devices, without the notes")
// clang-format on

/// Where a device sits in its machine.
struct Seat {
    GPUSPEC_MEMBERS(GPUSPEC_SEAT_MEMBERS)
};

/// The way between two devices.
struct Pair {
    GPUSPEC_MEMBERS(GPUSPEC_PAIR_MEMBERS)
};

/// How a machine's GPUs reach each other.
struct Topology {
    GPUSPEC_MEMBERS(GPUSPEC_TOPOLOGY_MEMBERS)

    /// The pair of two places, in either order; nullptr if they are the same or one is not there.
    const Pair* find(std::size_t a, std::size_t b) const;
};

/// The way between each pair of the report's devices. Without a survey, it is unknown between GPUs that may have links.
/// Throws InputError for over 1024 devices.
Topology topology(const Report& report);

/// What `gpuspec topo --json` prints.
std::string to_json(const Topology& topology);
/// What `gpuspec topo` prints, with partitions folded into their boards.
std::string to_text(const Topology& topology, Style style = {});
/// The same as a picture, with any fault marked.
std::string to_svg(const Topology& topology);

}  // namespace gpuspec
