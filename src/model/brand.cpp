#include "model/brand.hpp"

#include <algorithm>

#include "model/ids.hpp"

namespace gpuspec {
namespace {

#define GPUSPEC_BRAND(name) &vendors::name::brand,
constexpr const Brand* brands[] = {GPUSPEC_VENDORS(GPUSPEC_BRAND)};
#undef GPUSPEC_BRAND

}  // namespace

std::span<const Brand* const> all_brands() { return brands; }

const Brand* brand_called(std::string_view name) {
    const auto* found = std::ranges::find(brands, name, &Brand::name);
    return found == std::end(brands) ? nullptr : *found;
}

const Brand* brand_with_pci_id(std::int64_t vendor) {
    const auto* found = std::ranges::find(brands, vendor, &Brand::pci_id);
    return found == std::end(brands) ? nullptr : *found;
}

std::string_view vendor_with(Runtime runtime) { return (*std::ranges::find(brands, runtime, &Brand::runtime))->name; }

std::string_view unwrapped(std::string_view name) {
    for (const std::string_view wrapper : {"Microsoft Direct3D12", "D3D12", "Virtio-GPU Venus", "zink", "virgl"})
        if (const auto open = name.find('('); name.starts_with(wrapper) && name.ends_with(')') && open != name.npos)
            return name.substr(open + 1, name.size() - open - 2);
    return name;
}

std::string_view vendor_of_pci(std::int64_t vendor) {
    const Brand* brand = brand_with_pci_id(vendor);
    return brand ? brand->name : std::string_view();
}

}  // namespace gpuspec
