// Products by name, without a GPU.
//
//     const gpuspec::Device gpu = gpuspec::lookup("NVIDIA H100 80GB HBM3");
//     assert(gpu.match == gpuspec::Match::exact && gpu.compute_units == 132);
//
//     assert(gpuspec::lookup("RTX 3080").match == gpuspec::Match::ambiguous);
//     assert(gpuspec::lookup({.name = "RTX 3080", .units = 68}).product == "GeForce RTX 3080 10GB");
#pragma once

#include "gpuspec/device.hpp"

namespace gpuspec {

/// What the caller knows of a GPU. Any subset will do.
struct Query {
    std::string name = {};                          ///< As a driver, a label or a person writes it.
    std::string pci_id = {};                        ///< `10de:2330`, or `1002:73bf rev c0`.
    std::string arch = {};                          ///< Such as `sm_90` or `gfx942`.
    std::optional<int> units = {};                  ///< As `Device::compute_units`.
    std::optional<int> clock_mhz = {};              ///< Gives the peaks at this clock.
    std::optional<std::int64_t> memory_bytes = {};  ///< What the driver reports, or the nominal size.
    std::string catalog = {};                       ///< As Options::catalog.
    bool units_may_be_wgps = false;  ///< `units` is as HIP and PyTorch give it, which on RDNA may be half the CUs.
};

/// A GPU's figures from its name or other facts. It always returns a device, whose `match` says how well they fit.
/// Malformed facts throw InputError.
Device lookup(std::string_view name);
Device lookup(const Query& query);

/// A GPU that a text names.
struct Mention {
    Device device;  ///< As `lookup` gives it.
    int count = 1;  ///< How many of it the text has.
};

/// Every GPU in the output of nvidia-smi, lspci or rocminfo, or in lines of names such as `2x RTX 3090`.
std::vector<Mention> lookup_all(std::string_view text, const std::string& catalog = {});

/// For a device that is not an exact match or has misfits, a sentence: what separates the candidates, what did not
/// fit, or "did you mean".
std::string explain_match(const Device& device, const std::string& catalog = {});

/// What a device with `ranges` may be: each of its candidates, with the facts that were seen or given. Any other device
/// is its own one alternative.
std::vector<Device> alternatives(const Device& device, const std::string& catalog = {});

/// Which products `catalog` lists. An empty member passes all.
struct CatalogFilter {
    std::string vendor = {};                            ///< Such as `amd`.
    std::string arch = {};                              ///< An architecture or a family: `sm_90`, `hopper`.
    Names features = {};                                ///< A product must have all of them.
    std::optional<std::int64_t> min_memory_bytes = {};  ///< Of a range, the top counts.
    std::string sort = {};     ///< A type (`bf16`) or a numeric field; highest first, unknown last.
    std::string catalog = {};  ///< As Options::catalog.
};

/// The products that pass the filter.
std::vector<Device> catalog(const CatalogFilter& filter = {});

/// The products of these names, in order; an ambiguous name gives each of its candidates.
/// Throws NoAnswer for a name that fits none.
std::vector<Device> compare(const Names& names, const std::string& catalog = {});

/// The bytes in `80GiB`, `81559 MiB`, `48k` or `1.5e9`. KB, MB, GB and TB are decimal, the rest binary. Throws
/// InputError.
std::int64_t parse_size(std::string_view text);

/// The same for the size of a GPU's memory, where a whole number of GB means GiB, as it does on every data sheet.
std::int64_t parse_memory_size(std::string_view text);

}  // namespace gpuspec
