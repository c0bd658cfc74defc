#include "catalog/named.hpp"

#include "catalog/tokens.hpp"
#include "model/brand.hpp"

namespace gpuspec::db {
namespace {

std::span<const NameEntry> entries_for(const Catalog& catalog, const NameKey& key) {
    // The keys are hashes, so half of lower_bound's branches would be mispredicted. This search has none.
    const NameEntry *first = catalog.names.data(), *end = first + catalog.names.size();
    for (std::size_t left = catalog.names.size(); left > 1; left -= left / 2)
        first += left / 2 * static_cast<std::size_t>(first[left / 2 - 1].key.words < key.words);
    return {first, std::find_if(first, end, [&](const NameEntry& entry) { return entry.key.words != key.words; })};
}

bool yields(const Product& product) {
    const Arch* arch = product.arch();
    const std::string_view start = arch ? brand_called(arch->vendor)->yielding_archs : "";
    return !start.empty() && std::string_view(arch->name).starts_with(start);
}

// Whether the memory, the SXM generation and the cores that a name gives are those of the entry.
bool has_numbers(const NameKey& key, const NameEntry& entry, const Product& product) {
    const bool memory_fits = key.memory_gb == 0 || key.memory_gb == entry.key.memory_gb ||
                             key.memory_gb == product.memory_gib ||
                             key.memory_gb == product.memory_gib * product.devices_per_board ||
                             (product.memory_gib == 0 && entry.key.memory_gb == 0);
    const bool sxm_fits = key.sxm == 0 || entry.key.sxm == 0 || key.sxm == entry.key.sxm;
    return memory_fits && sxm_fits && (key.cores == 0 || key.cores == product.compute_units);
}

Products with_key(const Catalog& catalog, const NameKey& key, std::string_view vendor) {
    const auto alike = entries_for(catalog, key);
    Products products;
    products.reserve(alike.size());
    unsigned best = 0;
    for (const NameEntry& entry : alike) {
        const Product& product = catalog.products[entry.product];
        if (!vendor.empty() && vendor != catalog[product.vendor]) continue;
        // The best entries win, by these tests in turn. A whole name with other numbers still shuts out a shortened
        // one.
        const bool fits = has_numbers(key, entry, product);
        unsigned rank = 0;
        for (const bool passes :
             {entry.form != NameForm::shortened, fits, key.sxm != 0 && entry.key.sxm == key.sxm,
              entry.from_user && entry.key == key, alike.size() > 1 && vendor.empty() && !yields(product)})
            rank = 2 * rank + passes;
        if (rank > best) products.clear();
        best = std::max(best, rank);
        if (rank == best && fits && !holds(products, &product)) products.push_back(&product);
    }
    if (products.size() > 1) std::ranges::sort(products);
    return products;
}

Products named_or_respelt(const Catalog& catalog, std::string_view text, std::string_view vendor) {
    const Products products = named(catalog, parse_name(text), vendor);
    return products.empty() ? named(catalog, parse_name(respelt(text)), vendor) : products;
}

// pci.ids lists the products of one id as "Radeon RX 6800/6800 XT / 6900 XT" or "GeForce RTX 3070 Mobile / Max-Q". If
// one of them is unlisted, what the rest agree on may not hold for it.
Products named_in_list(const Catalog& catalog, std::string_view text, std::string_view vendor) {
    Products all;
    std::string last;
    for (const auto entry : text::split(text, '/')) {
        const auto part = text::trim(entry);
        if (part.empty()) return {};
        const auto digit = part.find_first_of("0123456789");
        const auto number = last.find_first_of("0123456789");
        std::string whole(part);
        if (digit == 0) whole.insert(0, last.substr(0, number));
        if (digit == part.npos && !last.empty())
            whole = text::format("{} {}", last.substr(0, last.find(' ', number)), part);
        if (whole.size() > max_name_bytes) return {};
        const Products products = named_or_respelt(catalog, whole, vendor);
        if (products.empty() && !text::lower(part).ends_with("max-q")) return {};  // newer laptop GPUs are one product
        for (const Product* product : products)
            if (!holds(all, product)) all.push_back(product);
        last = std::move(whole);
    }
    std::ranges::sort(all);
    return all;
}

// A smaller memory in a name is another product, as a rule with fewer units. A larger one was fitted later, or is the
// size before the vendor's rounding.
Products named_with_more_memory(const Catalog& catalog, Name name, std::string_view vendor) {
    const int gb = std::exchange(name.key.memory_gb, 0);
    if (gb == 0) return {};
    Products products = named(catalog, name, vendor);
    prefer_verbatim(products, catalog, name.key);
    const auto is_same_chip_with_less = [&](const Product* product) {
        return product->memory_gib < gb && product->compute_units == products[0]->compute_units;
    };
    return common_arch(products) && std::ranges::all_of(products, is_same_chip_with_less) ? products : Products();
}

// A word of a cut name that its product's name must have, in whatever place.
struct Needed {
    std::string_view word;
    bool may_go_on;
};

bool has_all(std::string_view name, const std::vector<Needed>& needed) {
    // Numbers have no case, so most names are ruled out before they are taken apart.
    const auto is_missing = [&](const Needed& each) {
        return text::is_digit(each.word[0]) && !text::contains(name, each.word);
    };
    if (std::ranges::any_of(needed, is_missing)) return false;
    const Tokens tokens(name);
    return std::ranges::all_of(needed, [&](const Needed& each) {
        for (std::size_t i = 0; i < tokens.size; ++i)
            if (each.may_go_on ? tokens[i].text.starts_with(each.word) : tokens[i].text == each.word) return true;
        return false;
    });
}

}  // namespace

const Arch* common_arch(const Products& products) {
    const auto is_first = [&](const Product* product) { return product->arch_index == products[0]->arch_index; };
    return !products.empty() && std::ranges::all_of(products, is_first) ? products[0]->arch() : nullptr;
}

Products named(const Catalog& catalog, const Name& name, std::string_view vendor) {
    if (name.is_generic || (!vendor.empty() && !name.vendor.empty() && vendor != name.vendor)) return {};
    if (vendor.empty()) vendor = name.vendor;
    Products products = with_key(catalog, name.key, vendor);
    if (!products.empty() || name.memory_type.empty()) return products;

    NameKey untyped = name.key;
    untyped.words = name.untyped_words;
    products = with_key(catalog, untyped, vendor);
    std::erase_if(products, [&](const Product* product) {
        return text::lower(catalog[product->memory_type]) != name.memory_type;
    });
    return products;
}

Products named_otherwise(const Catalog& catalog, std::string_view text, const Name& name, std::string_view vendor) {
    if (text.size() > max_name_bytes) return {};
    if (text::contains(text, "/")) return named_in_list(catalog, text, vendor);
    if (!name.may_be_respelt) return named_with_more_memory(catalog, name, vendor);
    const Name other = parse_name(respelt(text));
    const Products products = named(catalog, other, vendor);
    return products.empty() ? named_with_more_memory(catalog, other, vendor) : products;
}

Products named_in_part(const Catalog& catalog, std::string_view text, std::string_view vendor) {
    text.remove_suffix(3);
    if (text.size() > max_name_bytes || parse_name(text).is_generic) return {};
    const Tokens start(text);
    const bool ends_within_word = text::is_letter(text.back()) || text::is_digit(text.back());
    std::vector<Needed> needed;
    for (std::size_t i = 0; i < start.size; ++i)
        if (const Needed each{start[i].text, ends_within_word && i + 1 == start.size};
            !is_noise(each.word, each.may_go_on))
            needed.push_back(each);
    if (needed.empty()) return {};

    std::vector<const NameEntry*> entries;
    for (const NameEntry& entry : catalog.names)
        if (entry.form != NameForm::shortened &&
            (vendor.empty() || vendor == catalog[catalog.products[entry.product].vendor]) &&
            has_all(catalog[entry.text], needed))
            entries.push_back(&entry);
    return products_of(catalog, entries);
}

void prefer_verbatim(Products& products, const Catalog& catalog, const NameKey& key) {
    if (products.size() < 2 || !common_arch(products)) return;
    Products verbatim;
    bool is_own_name = false;
    for (const NameEntry& entry : entries_for(catalog, key)) {
        const Product* product = &catalog.products[entry.product];
        if (entry.key != key || entry.form == NameForm::shortened || std::ranges::count(products, product) == 0)
            continue;
        verbatim.push_back(product);
        is_own_name = is_own_name || entry.form == NameForm::own;
    }
    if (is_own_name)
        prefer(products, [&](const Product* product) { return std::ranges::count(verbatim, product) > 0; });
}

}  // namespace gpuspec::db
