// The products as the page holds them. What many share is stored once, and named by its place in a table.
#pragma once

#include <unordered_map>

#include "catalog/catalog.hpp"
#include "gpuspec/catalog.hpp"
#include "gpuspec/reflect.hpp"

namespace gpuspec::page {

using Row = std::vector<Value>;

class SharedRows {
public:
    /// The place of the row of `key`. Only a new key's row is made.
    template <class Make>
    std::int64_t place(const std::string& key, Make make) {
        const auto [entry, is_new] = places_.try_emplace(key, std::ssize(rows_));
        if (is_new) rows_.push_back(make());
        return entry->second;
    }

    const std::vector<Row>& rows() const { return rows_; }

private:
    std::unordered_map<std::string, std::int64_t> places_;
    std::vector<Row> rows_;
};

struct Entry {
    Names aliases;
    Names pci_ids;
    Names unsure_features;
    Row figure_runs;  ///< Joined, the runs have a figure for each field.
    Row source_runs;  ///< And these a source.
};

struct Tables {
    std::vector<const Field<Device>*> fields;
    /// `[text]`, `[text, names]`, or a number's `[text, value, cell text]`, followed by `low, high` if it has a range.
    /// The first is the unknown one.
    SharedRows figures;
    SharedRows citations;  ///< `[text]`
    SharedRows sources;    ///< `[kind, citation...]`
    SharedRows runs;       ///< The places of a few figures or sources in a row, on which products often agree.
    std::vector<Entry> products;
};

/// The products that pass the filter, in its order. `opened` is the filter's catalog.
Tables tables_of(const CatalogFilter& filter, const db::Catalog& opened);

}  // namespace gpuspec::page
