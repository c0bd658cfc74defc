// All products, filtered and sorted.
#include <algorithm>

#include "gpuspec/gpuspec.hpp"
#include "gpuspec/reflect.hpp"
#include "model/facts.hpp"
#include "model/text.hpp"
#include "resolve/describe.hpp"

namespace gpuspec {
namespace {

// Of a range, the top: the product can be had so.
double highest(const Device& device, std::string_view field) {
    return device.range(field).value_or(Range{{}, -1, -1}).high;
}

bool passes(const Device& device, const CatalogFilter& filter) {
    const std::string wanted = text::lower(text::trim(filter.arch));
    const auto has_arch = [&] {
        const Arch* arch = find_arch(wanted.c_str());
        return (arch && device.arch == arch->name) || text::lower(device.family.value_or("")) == wanted;
    };
    return (filter.vendor.empty() || device.vendor == text::lower(text::trim(filter.vendor))) &&
           (wanted.empty() || has_arch()) &&
           (!filter.min_memory_bytes ||
            highest(device, "memory_bytes") >= static_cast<double>(*filter.min_memory_bytes)) &&
           std::ranges::all_of(filter.features,
                               [&](const std::string& name) { return device.has(parse_feature(name)); });
}

std::vector<std::string_view> vendors_in(const db::Catalog& catalog) {
    std::vector<std::string_view> vendors;
    for (const db::Product& product : catalog.products)
        if (product.vendor.size > 0 && std::ranges::count(vendors, catalog[product.vendor]) == 0)
            vendors.push_back(catalog[product.vendor]);
    return vendors;
}

void check(const CatalogFilter& filter, const db::Catalog& catalog) {
    if (filter.min_memory_bytes > 0) check_memory_size(*filter.min_memory_bytes);
    if (!filter.vendor.empty()) parse_choice(filter.vendor, vendors_in(catalog), "vendor");
    const std::string arch = text::lower(text::trim(filter.arch));
    if (!arch.empty() && !find_arch(arch.c_str()) &&
        std::ranges::none_of(archs, [&](const Arch& a) { return text::lower(a.family) == arch; }))
        throw InputError(text::format("unknown architecture or family {}", text::quoted(filter.arch)));
}

void sort_products(db::Products& products, const std::string& key, const db::Catalog& catalog) {
    const auto& field = device_field(key);
    if (field.type != FieldType::integer && field.type != FieldType::number)
        throw InputError(text::format("cannot sort by {}, which is not a number", field.name));
    std::vector<std::pair<double, const db::Product*>> ranked;
    for (const db::Product* product : products) {
        Device device{};
        describe_as(device, *product, catalog);
        ranked.emplace_back(-highest(device, field.name), product);
    }
    std::ranges::sort(ranked);
    std::ranges::transform(ranked, products.begin(), [](const auto& each) { return each.second; });
}

}  // namespace

std::vector<Device> catalog(const CatalogFilter& filter) {
    const auto opened = db::open(filter.catalog);
    const db::Catalog& catalog = *opened;
    check(filter, catalog);
    db::Products products;
    for (const db::Product& product : catalog.products) products.push_back(&product);
    // A device is 4 KB, so describing each twice costs less than sorting them.
    if (!filter.sort.empty()) sort_products(products, filter.sort, catalog);
    std::vector<Device> devices;
    devices.reserve(products.size());
    for (const db::Product* product : products) {
        describe_as(devices.emplace_back(), *product, catalog);
        if (!passes(devices.back(), filter)) devices.pop_back();
    }
    return devices;
}

}  // namespace gpuspec
