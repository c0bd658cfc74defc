// Which products fit what is known of a device. What identifies a chip (PCI id, architecture, units) outranks what can
// be changed after it is made (name, memory size and clock), which only chooses among candidates.
#pragma once

#include "catalog/named.hpp"

namespace gpuspec::db {

/// What a pasted line adds, which helps to choose but is no fact of the device.
struct Hints {
    double nominal_gib = 0;
    std::string_view code_name = {};  ///< Of the chip, beside a name that is only pci.ids' label for its id.
};

struct Evidence {
    std::string_view text;  ///< The name as it was given.
    Name name;
    std::string_view vendor;
    std::optional<PciId> pci_id;
    const Arch* arch = nullptr;
    int units = 0;
    double memory_gib = 0;
    double nominal_gib = 0;  ///< The installed size, where it is known apart from what can be allocated.
    int memory_clock_mhz = 0;
    double bandwidth_gb_per_s = 0;
    std::string_view code_name;
    bool is_part = false;  ///< A partition or a virtual GPU, which has less than its product.

    explicit Evidence(std::string_view text) : text(text), name(parse_name(text)) {}

    bool has_figures() const {
        return units > 0 || memory_gib > 0 || nominal_gib > 0 || memory_clock_mhz > 0 || bandwidth_gb_per_s > 0;
    }
};

struct Fit {
    Products products;
    const Arch* arch = nullptr;   ///< Known even where the id or name fits and the rest does not.
    bool overrules_name = false;  ///< The name is another product's than the id.
};

Fit identify(const Catalog& catalog, const Evidence& evidence);

bool lists_an_id(const Catalog& catalog, const Product* product);

/// Whether the product is made with the memory that was seen, if any was.
bool fits_memory(const Product& product, const Evidence& evidence);

}  // namespace gpuspec::db
