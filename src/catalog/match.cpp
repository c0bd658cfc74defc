#include "catalog/match.hpp"

#include <cmath>

#include "model/brand.hpp"
#include "model/facts.hpp"
#include "model/text.hpp"

namespace gpuspec::db {
namespace {

bool same_silicon(const Arch& a, const Arch& b) {
    // Thor was 10.1 before CUDA 13 made it 11.0.
    const auto name = [](const Arch& arch) { return std::string_view(arch.name) == "sm_101" ? "sm_110" : arch.name; };
    return std::string_view(name(a)) == name(b);
}

bool fits_units(const Product& product, const Evidence& evidence) {
    const auto whole = static_cast<int>(product.compute_units);
    if (evidence.units == 0 || whole == 0 || evidence.units == whole) return true;
    if (evidence.units > whole) return evidence.units == whole * product.devices_per_board;  // a board as one device
    return evidence.is_part || (product.arch() && has_partition_modes(*product.arch()) && whole % evidence.units == 0 &&
                                whole <= 8 * evidence.units);
}

// Drivers report less than the nominal size: ECC takes a sixteenth of GDDR, and firmware up to half a GiB.
double memory_ratio(const Product& product, const Evidence& evidence) {
    const double share = evidence.units > 0 && product.compute_units > 0 ? evidence.units / product.compute_units : 1;
    return evidence.memory_gib / (product.memory_gib * std::max(share, 1.0));
}

// Its memory is soldered on and all seen, while a power mode turns units off, so there the memory identifies it.
bool is_module(const Product& product) {
    return product.integrated && product.arch() && brand_called(product.arch()->vendor)->sees_all_of_the_memory;
}

bool has_memory(const Product& product, const Evidence& evidence, bool strictly) {
    if (product.memory_options_gib[0] > 0 && evidence.nominal_gib > 0)
        return std::ranges::count(product.memory_options_gib, evidence.nominal_gib) > 0;
    if (evidence.memory_gib == 0 || product.memory_gib == 0) return true;
    const double ratio = memory_ratio(product, evidence);
    const bool has_less = evidence.is_part || (evidence.units > 0 && evidence.units < product.compute_units);
    const bool is_near = ratio >= 0.85 || (1 - ratio) * product.memory_gib < 0.5;
    const bool may_be_rationed = product.integrated && (!is_module(product) || ratio > 0.5);
    return ratio <= 1.005 && (is_near || has_less || (may_be_rationed && !strictly));
}

// A pin carries a power of two of bits a clock, which each kind of memory and each driver counts in its own way.
bool has_memory_clock(const Product& product, const Evidence& evidence) {
    if (evidence.bandwidth_gb_per_s > 0)
        return std::abs(product.bandwidth_gb_per_s / evidence.bandwidth_gb_per_s - 1) < 0.03;
    if (evidence.memory_clock_mhz == 0 || product.memory_gbps == 0) return false;
    const double doublings = std::log2(1000 * product.memory_gbps / evidence.memory_clock_mhz);
    return std::abs(doublings - std::round(doublings)) < 0.03;
}

void narrow(Products& products, const Evidence& evidence) {
    if (!evidence.has_figures()) return;
    std::erase_if(products, [&](const Product* product) {
        return !fits_units(*product, evidence) || (is_module(*product) && !has_memory(*product, evidence, false));
    });
    if (products.size() < 2) return;
    prefer(products, [&](const Product* product) { return has_memory(*product, evidence, false); });
    if (evidence.is_part) return;
    prefer(products, [&](const Product* product) { return has_memory(*product, evidence, true); });
    prefer(products,
           [&](const Product* product) { return product->compute_units == evidence.units && evidence.units > 0; });
    prefer(products, [&](const Product* product) {
        return product->memory_gib > 0 && (memory_ratio(*product, evidence) == 1 ||
                                           std::abs(evidence.nominal_gib / product->memory_gib - 1) < 0.03);
    });
    // A product whose memory's speed is unlisted may still be the one.
    if (std::ranges::any_of(products, [&](const Product* product) { return has_memory_clock(*product, evidence); }))
        std::erase_if(products, [&](const Product* product) {
            const double listed = evidence.bandwidth_gb_per_s > 0 ? product->bandwidth_gb_per_s : product->memory_gbps;
            return listed > 0 && !has_memory_clock(*product, evidence);
        });
}

std::optional<Fit> by_pci_id(const Catalog& catalog, const Evidence& evidence, const Products& by_name) {
    const PciId id = *evidence.pci_id;
    std::vector<const PciEntry*> entries;
    for (const PciEntry& entry :
         std::ranges::equal_range(catalog.pci_ids, PciEntry{id}.number(), {}, &PciEntry::number))
        entries.push_back(&entry);
    if (entries.empty()) return {};

    Fit fit{products_of(catalog, entries)};
    fit.arch = common_arch(fit.products);
    const auto is_named = [&](const Product* product) { return holds(by_name, product); };
    if (!by_name.empty() && std::ranges::none_of(fit.products, is_named)) {
        // On the same silicon the id refutes the name only if it is known to be one product's, and not the named one's.
        const auto pins_a_product = [&](const PciEntry* entry) {
            return (entry->id.revision < 0 || entry->id.revision == id.revision) &&
                   (entry->id.subsystem_device < 0 || entry->id.subsystem_device == id.subsystem_device);
        };
        const auto has_other_id = [&](const Product* product) { return lists_an_id(catalog, product); };
        if (fit.arch && fit.arch == common_arch(by_name) &&
            !(std::ranges::any_of(entries, pins_a_product) && std::ranges::all_of(by_name, has_other_id)))
            return {};
        fit.overrules_name = true;
    }

    const auto agrees = [](int listed, int seen) { return listed < 0 || seen < 0 || listed == seen; };
    const auto accepts = [&](const PciEntry* entry) {
        return agrees(entry->id.revision, id.revision) && agrees(entry->id.subsystem_device, id.subsystem_device);
    };
    // An unlisted revision may be an unlisted product; only a name can vouch for it.
    if (std::ranges::none_of(entries, accepts)) std::erase_if(fit.products, std::not_fn(is_named));

    narrow(fit.products, evidence);
    std::erase_if(entries, [&](const PciEntry* entry) {
        return !std::ranges::count(fit.products, &catalog.products[entry->product]);
    });
    prefer(entries, accepts);
    prefer(entries, [&](const PciEntry* entry) { return id.revision >= 0 && entry->id.revision == id.revision; });
    prefer(entries, [&](const PciEntry* entry) {
        return id.subsystem_device >= 0 && entry->id.subsystem_device == id.subsystem_device;
    });
    prefer(entries, [&](const PciEntry* entry) { return is_named(&catalog.products[entry->product]); });
    prefer(entries, [](const PciEntry* entry) { return entry->from_user; });
    fit.products = products_of(catalog, entries);
    return fit;
}

Products by_name(const Catalog& catalog, const Evidence& evidence) {
    // pci.ids labels an id with one of its products: "Rembrandt [Radeon 680M]" is the 660M too.
    if (!evidence.code_name.empty())
        if (Products chips = named(catalog, parse_name(evidence.code_name), evidence.vendor);
            chips.size() > 1 && chips[0]->integrated)
            return chips;
    if (is_cut(evidence.text)) return named_in_part(catalog, evidence.text, evidence.vendor);
    Products products = named(catalog, evidence.name, evidence.vendor);
    if (products.empty() && !evidence.name.is_generic)
        return named_otherwise(catalog, evidence.text, evidence.name, evidence.vendor);
    return products;
}

}  // namespace

bool lists_an_id(const Catalog& catalog, const Product* product) {
    return std::ranges::count(catalog.pci_ids, product - catalog.products.data(), &PciEntry::product) > 0;
}

bool fits_memory(const Product& product, const Evidence& evidence) { return has_memory(product, evidence, false); }

Fit identify(const Catalog& catalog, const Evidence& evidence) {
    Fit fit{by_name(catalog, evidence)};
    if (evidence.pci_id)
        if (auto by_id = by_pci_id(catalog, evidence, evidence.code_name.empty() ? fit.products : Products()))
            return *std::move(by_id);

    // An unlisted name or id is an unlisted product, however like a listed one it looks.
    if (evidence.name.is_generic && !evidence.pci_id && evidence.arch && evidence.units > 0 && !evidence.is_part)
        for (const Product& product : catalog.products)
            if (product.compute_units == evidence.units && product.arch()) fit.products.push_back(&product);

    if (evidence.arch)
        std::erase_if(fit.products, [&](const Product* product) {
            return product->arch() ? !same_silicon(*product->arch(), *evidence.arch) : product->accelerator;
        });
    fit.arch = common_arch(fit.products);
    narrow(fit.products, evidence);
    if (fit.products.size() < 2 || is_cut(evidence.text)) return fit;
    if (!evidence.is_part) prefer_verbatim(fit.products, catalog, evidence.name.key);
    if (!evidence.name.is_generic) prefer(fit.products, [](const Product* product) { return !product->rare; });
    return fit;
}

}  // namespace gpuspec::db
