// Which products answer to a name.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "catalog/name.hpp"

namespace gpuspec::db {

using Products = std::vector<const Product*>;

/// Keeps the items that pass, unless none does.
template <class T, class Test>
void prefer(std::vector<T>& items, Test test) {
    if (std::ranges::any_of(items, test)) std::erase_if(items, std::not_fn(test));
}

template <class Entries>
Products products_of(const Catalog& catalog, const Entries& entries) {
    Products products;
    products.reserve(entries.size());
    for (const auto* entry : entries) products.push_back(&catalog.products[entry->product]);
    if (products.size() < 2) return products;
    std::ranges::sort(products);
    products.erase(std::unique(products.begin(), products.end()), products.end());
    return products;
}

inline bool holds(const Products& products, const Product* product) {
    return std::ranges::count(products, product) > 0;
}

/// nullptr unless there are products and all have one.
const Arch* common_arch(const Products& products);

/// By the whole name, as it is spelt. `vendor` is empty where it is unknown.
Products named(const Catalog& catalog, const Name& name, std::string_view vendor);

/// For a text that `named` finds nothing for: respelt, as a list such as "RX 6800/6800 XT", or with a larger memory.
Products named_otherwise(const Catalog& catalog, std::string_view text, const Name& name, std::string_view vendor);

/// Whether the name ends in an ellipsis, as a long one does in nvidia-smi's table.
inline bool is_cut(std::string_view text) { return text.ends_with("...") || text.ends_with("\xe2\x80\xa6"); }

/// For such a name, every product that it may be the start of.
Products named_in_part(const Catalog& catalog, std::string_view text, std::string_view vendor);

/// "Radeon PRO W7800" is one product's own name, so it does not also mean the "Radeon PRO W7800 48GB".
void prefer_verbatim(Products& products, const Catalog& catalog, const NameKey& key);

}  // namespace gpuspec::db
