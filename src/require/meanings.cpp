#include "require/meanings.hpp"

#include <algorithm>

#include "catalog/name.hpp"
#include "gpuspec/catalog.hpp"
#include "gpuspec/error.hpp"
#include "model/brand.hpp"
#include "model/ids.hpp"
#include "model/text.hpp"

namespace gpuspec {
namespace {

// The last words of a product's name that tell its form or its memory, and not another model as Ti or Laptop do.
bool tells_a_form(std::string_view word) {
    const auto starts = [&](std::string_view form) { return word.starts_with(form); };
    return (word.ends_with("gb") && text::is_digit(word[0])) ||
           std::ranges::any_of(std::to_array({"sxm", "pcie", "nvl", "oam", "dgxs", "fhhl", "hbm", "gddr"}), starts);
}

std::string model_in(std::string_view product) {
    const std::string name = text::lower(product);
    auto words = text::split(name, ' ');
    while (words.size() > 1 && tells_a_form(words.back())) words.pop_back();
    return text::join(words, " ");
}

// To `lookup`, "H200" is the SXM board, which its driver calls so. In a condition it is each form of that model.
Names products_meant(const std::string& typed, const std::string& catalog_path) {
    const Device found = lookup({.name = typed, .catalog = catalog_path});
    Names products;
    for (const std::string& product : found.candidates.value_or({})) products.push_back(text::lower(product));
    const db::Name name = db::parse_name(typed);
    const auto opened = db::open(catalog_path);
    const db::Catalog& catalog = *opened;
    for (const db::Product& product : catalog.products) {
        const db::Name model = db::parse_name(model_in(catalog[product.name]));
        const bool is_shortened =
            name.key == db::NameKey{name.key.words} && std::ranges::count(model.short_words, name.key.words) > 0;
        const bool is_of_a_candidate = product.arch() && found.arch == product.arch()->name;
        if ((model.key == name.key || is_shortened) && is_of_a_candidate)
            products.push_back(text::lower(catalog[product.name]));
    }
    return products;
}

// A driver may report one that the table lacks.
bool is_target_name(std::string_view name) {
    if (name.starts_with("sm_")) return text::to_integer(name.substr(3)).has_value();
    return name.starts_with("gfx") && name.size() >= 6 && std::ranges::all_of(name.substr(3), text::is_hex);
}

Names archs_meant(const std::string& typed) {
    if (const Arch* named = find_arch(typed.c_str())) return {named->name};
    Names names;
    for (const Arch& arch : archs)
        if (text::lower(arch.family) == typed) names.emplace_back(arch.name);
    if (is_target_name(typed)) names.push_back(typed);
    return names;
}

// Also ATI, GeForce, "NVIDIA Corporation" and 10de. The vendors are an open set, so only a near miss of one is refused.
std::string vendor_meant(const std::string& typed) {
    if (const auto branded = db::parse_name(typed).vendor; !branded.empty()) return std::string(branded);
    for (const Brand* brand : all_brands())
        if (!brand->company.empty() && typed.starts_with(brand->company)) return std::string(brand->name);
    if (const Brand* brand = brand_with_pci_id(text::to_integer(typed, 16).value_or(0)))
        return std::string(brand->name);
    std::vector<std::string_view> names;
    for (const Brand* brand : all_brands()) names.push_back(brand->name);
    if (const auto similar = text::nearest(typed, names); !similar.empty())
        throw InputError(text::format("{} is not a vendor; did you mean {}?", text::quoted(typed), similar[0]));
    return typed;
}

}  // namespace

Names meanings_of(const Field<Device>& field, std::string_view word, const std::string& catalog) {
    if (word.size() > db::max_name_bytes)
        throw InputError(text::format("a value has at most {} bytes", db::max_name_bytes));
    const std::string typed = text::lower(word);
    if (field.name == "product") return products_meant(typed, catalog);
    if (field.name == "name") {
        Names meanings = products_meant(typed, catalog);
        meanings.push_back(typed);
        return meanings;
    }
    if (field.name == "uuid") return uuid_digits(typed).empty() ? Names() : Names{uuid_digits(typed)};
    if (field.name == "arch" || field.name == "arch_override") return archs_meant(typed);
    if (field.name == "vendor") return {vendor_meant(typed)};
    if (field.name == "family") {
        const auto is_it = [&](const Arch& arch) { return text::lower(arch.family) == typed; };
        return std::ranges::any_of(archs, is_it) ? Names{typed} : Names();
    }
    if (field.name == "pci_id") {
        const auto id = parse_pci_id(typed);
        return id ? Names{pci_id_text(id->vendor, id->device)} : Names();
    }
    if (field.name == "pci_address") {
        const auto address = parse_pci_address(typed);
        return address ? Names{*address} : Names();
    }
    if (field.type == FieldType::boolean) {
        parse_choice(word, std::to_array<std::string_view>({"true", "false"}), "value");
    } else {
        Device scratch;
        field.assign(scratch, typed, {});
    }
    return {typed};
}

bool is_meant(const Field<Device>& field, const std::string& value, const Names& meanings, const std::string& catalog) {
    const auto is_listed = [&](const std::string& each) { return std::ranges::count(meanings, text::lower(each)) > 0; };
    if (is_listed(value)) return true;
    // The start of a UUID selects a device elsewhere too, and a driver's name is longer than the one that people type.
    if (field.name == "uuid")
        return std::ranges::any_of(meanings,
                                   [&](const std::string& start) { return uuid_digits(value).starts_with(start); });
    if (field.name != "name" || value.size() > db::max_name_bytes) return false;
    const Names products = lookup({.name = value, .catalog = catalog}).candidates.value_or({});
    return !products.empty() && std::ranges::all_of(products, is_listed);
}

}  // namespace gpuspec
