// The vendors, and what names, ids and the catalog need to know of each. probes/vendor.hpp has what detection needs.
#pragma once

#include <span>

#include "gpuspec/device.hpp"
#include "gpuspec/targets.hpp"

/// Each is a folder of src/vendors/, which defines a `brand` and a `vendor`.
#define GPUSPEC_VENDORS(X) X(nvidia) X(amd) X(intel) X(apple) X(google) X(aws) X(gaudi) X(huawei) X(tenstorrent)

namespace gpuspec {

struct Brand {
    using Words = std::span<const std::string_view>;

    std::string_view name;  ///< A product line with its own id and runtime repeats it, after its maker in the list.
    std::string_view title = {};    ///< As a message writes it.
    std::string_view colour = {};   ///< In the catalog's page.
    std::string_view company = {};  ///< In lower case, where it has none of the `words`.
    int pci_id;
    Runtime runtime;
    std::optional<Runtime> runtime_alias = {};  ///< What frameworks call the runtime where no GPU has that one.

    Words words;                ///< In a product's name these only tell the vendor.
    Words series = {};          ///< These also count, but a name answers without them.
    Words needless_words = {};  ///< Starts of a name that a narrow table leaves out.
    /// Short forms that are tried where a name fits nothing as it stands.
    std::span<const std::pair<std::string_view, std::string_view>> abbreviations = {};
    /// Products of the architectures that start so lose a name that another vendor's product has too.
    std::string_view yielding_archs = {};
    /// An unlisted product with this word in its name runs far below its architecture's rates.
    std::string_view throttled_word = {};
    /// The PCI ids of virtual functions that share their GPU's time.
    Words time_sliced_ids = {};
    /// For a cloud's name of several devices, such as `v4-8`: their number and the product's name. Else 0.
    std::pair<int, std::string_view> (*read_slice)(std::string_view name) = nullptr;

    /// The form of its GPUs' code that the driver compiles at load.
    std::string_view portable_code = "SPIR-V";
    /// The variables that choose a build's targets, and their formats.
    std::span<const std::pair<std::string_view, TargetFormat>> build_variables = {};
    /// How to rebuild for its GPUs, where no variable does it.
    std::string_view rebuilding = {};

    bool makes_gpus = true;  ///< If not, its display adapters are a server's or a virtual machine's console.
    bool has_a_function_per_chip = false;   ///< So a line of lspci stands for all the devices of a chip.
    bool is_always_on_pci = true;           ///< Every API then gives its true vendor and device id.
    bool memory_follows_units = true;       ///< A partition has the same share of the memory as of the units.
    bool rates_nvfp4 = false;               ///< Its FP4 peaks are those of NVFP4 too.
    bool sees_all_of_the_memory = false;    ///< Its integrated GPUs are not held to a part of the host's.
    bool partitions_are_functions = false;  ///< OpenCL gives a partition its number as the PCI function.
    bool has_tiles = false;                 ///< Its runtime can make devices of tiles that OpenCL lists as one card.
};

#define GPUSPEC_DECLARE(name) \
    namespace vendors::name { \
    extern const Brand brand; \
    }
GPUSPEC_VENDORS(GPUSPEC_DECLARE)
#undef GPUSPEC_DECLARE

std::span<const Brand* const> all_brands();

/// Both give nullptr for any other vendor.
const Brand* brand_called(std::string_view name);
const Brand* brand_with_pci_id(std::int64_t vendor);

/// The name of the runtime's vendor.
std::string_view vendor_with(Runtime runtime);

/// The GPU's own name within that of a driver that runs on another: "Microsoft Direct3D12 (Radeon RX 6800)".
std::string_view unwrapped(std::string_view name);

inline const Brand* brand_of(const Device& device) { return device.vendor ? brand_called(*device.vendor) : nullptr; }

}  // namespace gpuspec
