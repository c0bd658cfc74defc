#include "page/tables.hpp"

#include <algorithm>

#include "gpuspec/targets.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "os/process.hpp"
#include "output/field_text.hpp"

namespace gpuspec::page {
namespace {

template <class Numbers>
std::string key_of(const Numbers& numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof numbers[0]};
}

// Those that some product has a figure for, and those that the page cannot do without.
std::vector<const Field<Device>*> page_fields(const std::vector<Device>& products, const std::string& sort) {
    constexpr std::string_view of_a_look_up[] = {"name", "match", "candidates", "reason_code", "remedy"};
    std::vector<const Field<Device>*> needed{&device_field("product"), &device_field("memory"),
                                             &device_field("bandwidth")},
        fields;
    for (const auto type : spellings(DType{})) needed.push_back(&device_field(type));
    if (!sort.empty()) needed.push_back(&device_field(sort));
    for (const auto& field : device_fields()) {
        const auto has_figure = [&](const Device& product) {
            const Value value = field.value(product);
            return (value.index() != 0 && as_number(value) != 0) || listed_range(product, field);
        };
        const bool is_shown = !output::repeats_its_type(field) && std::ranges::count(of_a_look_up, field.name) == 0;
        if (std::erase(needed, &field) > 0 || (is_shown && std::ranges::any_of(products, has_figure)))
            fields.push_back(&field);
    }
    // A format's peak, such as nvfp4, is not among the listed fields.
    fields.insert(fields.end(), needed.begin(), needed.end());
    return fields;
}

std::int64_t figure_place(SharedRows& figures, const Field<Device>& field, const Device& product) {
    const Value value = field.value(product);
    const Range* range = listed_range(product, field);
    const auto number = as_number(value);
    if (!range && value.index() == 0) return 0;
    if (!range && !number) {
        const std::string shown = human_text(value, field.unit);
        const bool is_list = field.type == FieldType::names;
        return figures.place((is_list ? "list " : "text ") + shown,
                             [&] { return is_list ? Row{shown, value} : Row{shown}; });
    }
    const std::array numbers{static_cast<double>(field.unit), number.value_or(-1), range ? range->low : -1,
                             range ? range->high : -1};
    return figures.place(key_of(numbers).append(output::column_unit(field)), [&] {
        Row row{output::value_text(field, product), value, output::cell_text(field, product)};
        if (range) row.insert(row.end(), {range->low, range->high});
        return row;
    });
}

// A page is passed on, so it names a user's catalog without the folders that lead to it.
std::string without_folders(std::string_view citation, const std::string& file) {
    const std::size_t folders = file.find_last_of("/\\") + 1;
    std::string shown(citation);
    for (auto at = shown.find(file); folders > 0 && at != shown.npos; at = shown.find(file, at + 1))
        shown.erase(at, folders);
    return shown;
}

std::int64_t source_place(Tables& tables, Source source, const std::string& file) {
    return tables.sources.place(std::string(to_string(source.kind)).append(source.detail), [&] {
        Row row{std::string(to_string(source.kind))};
        const std::string detail = without_folders(source.detail, file);
        for (std::size_t start = 0, end = 0; start < detail.size(); start = end + 2) {
            end = std::min(detail.find("; ", start), detail.size());
            const std::string citation = detail.substr(start, end - start);
            row.emplace_back(tables.citations.place(citation, [&] { return Row{citation}; }));
        }
        return row;
    });
}

Row as_runs(SharedRows& runs, std::span<const std::int64_t> places) {
    Row row;
    while (!places.empty()) {
        const auto run = places.first(std::min<std::size_t>(places.size(), 7));
        row.emplace_back(runs.place(key_of(run), [&] { return Row(run.begin(), run.end()); }));
        places = places.subspan(run.size());
    }
    return row;
}

// Each product's other names and its ids, by its name.
std::unordered_map<std::string_view, Entry> named_entries(const db::Catalog& opened) {
    std::unordered_map<std::string_view, Entry> entries;
    const auto add = [&](int product, Names Entry::* list, std::string_view item) {
        const std::string_view name = opened[opened.products[product].name];
        Names& items = entries[name].*list;
        if (item != name && std::ranges::count(items, item) == 0) items.emplace_back(item);
    };
    for (const db::NameEntry& name : opened.names) add(name.product, &Entry::aliases, opened[name.text]);
    for (const db::PciEntry& pci : opened.pci_ids)
        add(pci.product, &Entry::pci_ids, pci_id_text(pci.id.vendor, pci.id.device));
    return entries;
}

}  // namespace

Tables tables_of(const CatalogFilter& filter, const db::Catalog& opened) {
    const std::vector<Device> products = catalog(filter);
    const std::string file =
        filter.catalog.empty() ? os::environment_variable("GPUSPEC_CATALOG").value_or("") : filter.catalog;
    auto entries = named_entries(opened);
    Tables tables{page_fields(products, filter.sort)};
    tables.figures.place("", [] { return Row{human_text({}, FieldUnit::none), {}}; });
    for (const Device& product : products) {
        Entry entry = std::move(entries[*product.product]);
        std::vector<std::int64_t> figures, sources;
        for (const Field<Device>* field : tables.fields) {
            figures.push_back(figure_place(tables.figures, *field, product));
            sources.push_back(source_place(tables, field->source(product), file));
        }
        entry.figure_runs = as_runs(tables.runs, figures);
        entry.source_runs = as_runs(tables.runs, sources);
        // Without a list of features, the page knows that none is settled.
        for (int i = 0; product.features && i < feature_count; ++i)
            if (const auto feature = static_cast<Feature>(i); !has_feature(product, feature).has_value())
                entry.unsure_features.emplace_back(feature_name(feature));
        tables.products.push_back(std::move(entry));
    }
    return tables;
}

}  // namespace gpuspec::page
