// Why a look-up was not exact, and what would make it so.
#include <algorithm>
#include <bit>

#include "catalog/match.hpp"
#include "gpuspec/catalog.hpp"
#include "model/text.hpp"

namespace gpuspec {
namespace {

std::string what_separates(const Device& device, const db::Catalog& catalog) {
    std::vector<int> units;
    std::vector<double> sizes;
    bool has_ids = false;
    for (const db::Product& product : catalog.products) {
        if (std::ranges::count(*device.candidates, catalog[product.name]) == 0) continue;
        if (std::ranges::count(units, product.compute_units) == 0)
            units.push_back(static_cast<int>(product.compute_units));
        if (std::ranges::count(sizes, product.memory_gib) == 0) sizes.push_back(product.memory_gib);
        has_ids = has_ids || db::lists_an_id(catalog, &product);
    }
    Names ways;
    const auto add = [&](std::string_view option, const auto& values, std::string_view unit) {
        Names items;
        for (const auto value : values)
            if (value > 0) items.push_back(text::format("{}{}", value, unit));
        if (values.size() > 1) ways.push_back(text::format("{} ({})", option, text::join(items, ", ")));
    };
    add("the units", units, "");
    add("the memory", sizes, "GiB");
    if (has_ids) ways.emplace_back("the PCI id");
    return ways.empty() ? "" : ", or tell them apart by " + text::join(ways, " or ");
}

// Compares without brand words, qualifiers and spacing, which the typed name may or may not have.
std::string bare(std::string_view name) {
    std::string letters;
    for (const auto word : text::split(name, ' '))
        if (!db::parse_name(word).is_generic)
            for (const char c : word)
                if (text::is_letter(c) || text::is_digit(c)) letters += text::lower(c);
    return letters;
}

// How many of the qualifiers, such as Ti and Laptop, only one of the two has.
int qualifiers_apart(std::string_view one, std::string_view other) {
    return std::popcount(db::parse_name(one).qualifiers ^ db::parse_name(other).qualifiers);
}

Names similar_names(const Device& device, const db::Catalog& catalog) {
    Names names, bare_names;
    for (const db::Product& product : catalog.products) {
        if (device.vendor && *device.vendor != catalog[product.vendor]) continue;
        const std::string_view name = catalog[product.name];
        std::string bare_name = bare(name);
        const std::size_t place = std::ranges::find(bare_names, bare_name) - bare_names.begin();
        if (place == names.size()) {
            names.emplace_back(name);
            bare_names.push_back(std::move(bare_name));
        } else if (qualifiers_apart(*device.name, name) < qualifiers_apart(*device.name, names[place])) {
            names[place] = name;
        }
    }
    Names similar;
    for (const auto near : text::nearest(bare(*device.name), {bare_names.begin(), bare_names.end()}))
        similar.push_back(names[std::ranges::find(bare_names, near) - bare_names.begin()]);
    return similar;
}

}  // namespace

std::string explain_match(const Device& device, const std::string& catalog_path) {
    if (device.misfits && device.match == Match::exact)
        return text::format("This is the chip of the {}, but {} does not fit that product.", device.label(),
                            text::printable(text::join(*device.misfits, " and ")));
    if (!device.match || device.match == Match::exact) return {};
    const auto opened = db::open(catalog_path);
    const db::Catalog& catalog = *opened;
    const std::string subject = device.name ? text::quoted(*device.name) : "this GPU";
    if (device.match == Match::ambiguous)
        return text::format("{} fits {}. Give a fuller name{}.", subject,
                            text::printable(text::join(*device.candidates, ", ")), what_separates(device, catalog));
    if (device.match == Match::derived)
        return text::format("No product fits {}, so only what follows from {} is given. A catalog file can add one.",
                            subject, *device.arch);
    if (device.arch) return text::format("The architecture {} is unknown.", text::quoted(*device.arch));
    if (device.name && (find_arch(device.name->c_str()) || parse_pci_id(*device.name)))
        return text::format("{} is no product's name. Give it as {}.", subject,
                            parse_pci_id(*device.name) ? "the PCI id" : "the architecture");
    const Names similar = device.name ? similar_names(device, catalog) : Names();
    return text::format("No product fits {}. {}", subject,
                        similar.empty() ? "The catalog lists them all."
                                        : "Did you mean " + text::printable(text::join(similar, " or ")) + "?");
}

}  // namespace gpuspec
