// The page: the files of this folder, which cmake/embed_page.cmake has made one, around the catalog as JSON.
#include <algorithm>
#include <cmath>

#include "catalog/name.hpp"
#include "gpuspec/gpuspec.hpp"
#include "model/brand.hpp"
#include "model/json_writer.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "output/field_text.hpp"
#include "page/tables.hpp"

namespace gpuspec {
namespace page {

// Both end in NUL.
extern const unsigned char before_data[], after_data[];

namespace {

std::string selection_text(const CatalogFilter& filter) {
    Names parts;
    for (const std::string& word : {filter.vendor, filter.arch, text::join(filter.features, ", ")})
        if (!text::trim(word).empty()) parts.push_back(text::lower(text::trim(word)));
    if (filter.min_memory_bytes)
        parts.push_back(bytes_text(static_cast<double>(*filter.min_memory_bytes)) + " or more");
    return text::join(parts, ", ");
}

// The brands and fillers among the words of the names, which a search may do without.
Names noise_words(const db::Catalog& opened) {
    Names words;
    for (const db::NameEntry& entry : opened.names) {
        const std::string name = text::lower(opened[entry.text]);
        for (const auto word : text::split(name, ' '))
            if (!word.empty() && db::is_noise(word, false) && std::ranges::count(words, word) == 0)
                words.emplace_back(word);
    }
    return words;
}

// Each vendor's `[name, title, colour]`. A product line has its maker's.
std::vector<Row> vendor_rows() {
    std::vector<Row> rows;
    for (const Brand* brand : all_brands())
        if (!brand->title.empty())
            rows.push_back({std::string(brand->name), std::string(brand->title), std::string(brand->colour)});
    return rows;
}

void write_row(JsonWriter& json, const Row& row) {
    json.list([&] {
        for (const Value& value : row) json.value(value, Form::whole);
    });
}

void write_rows(JsonWriter& json, const std::vector<Row>& rows) {
    json.list([&] {
        for (const Row& row : rows) write_row(json, row);
    });
}

// The `[value, text]` that a filter offers for a field.
std::vector<Row> steps_of(std::string_view field, double unit, std::initializer_list<int> counts) {
    std::vector<Row> rows;
    for (const int count : counts) rows.push_back({count * unit, human_text(count * unit, device_field(field).unit)});
    return rows;
}

// The `[value, text]` of a logarithmic axis: 1, 2, 5, 10 and so on.
std::vector<Row> ticks_of(std::string_view field) {
    std::vector<Row> rows;
    for (int exponent = 6; exponent < 21; ++exponent)
        for (const double digit : {1, 2, 5}) {
            const double value = digit * std::pow(10.0, exponent);
            rows.push_back({value, output::cell_text(device_field(field), value)});
        }
    return rows;
}

void write_scales(JsonWriter& json) {
    json.key("steps").object([&] {
        write_rows(json.key("memory_bytes"),
                   steps_of("memory", 1 << 30, {2, 4, 6, 8, 12, 16, 24, 32, 40, 48, 64, 80, 96, 128, 192, 256}));
        write_rows(json.key("bandwidth_bytes_per_s"),
                   steps_of("bandwidth", 1e9, {100, 250, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000}));
        write_rows(json.key("power_w"), steps_of("power_w", 1, {30, 75, 150, 250, 300, 350, 450, 700, 1000}));
    });
    json.key("ticks").object([&] {
        write_rows(json.key("bandwidth"), ticks_of("bandwidth"));
        write_rows(json.key("peak"), ticks_of("bf16"));
    });
}

void write_tables(JsonWriter& json, const Tables& tables) {
    std::vector<Row> fields;
    fields.reserve(tables.fields.size());
    for (const Field<Device>* field : tables.fields)
        fields.push_back({std::string(short_name(*field)), std::string(field->description),
                          std::string(output::column_unit(*field)),
                          field->type == FieldType::integer || field->type == FieldType::number});
    write_rows(json.key("fields"), fields);
    write_rows(json.key("figures"), tables.figures.rows());
    write_rows(json.key("citations"), tables.citations.rows());
    write_rows(json.key("sources"), tables.sources.rows());
    write_rows(json.key("runs"), tables.runs.rows());
    json.key("products").list([&] {
        for (const Entry& entry : tables.products)
            json.list([&] {
                for (const Names* names : {&entry.aliases, &entry.pci_ids, &entry.unsure_features}) json.value(*names);
                write_row(json, entry.figure_runs);
                write_row(json, entry.source_runs);
            });
    });
}

std::string data_json(const CatalogFilter& filter) {
    const auto opened = db::open(filter.catalog);
    const auto write = [&](JsonWriter& json) {
        json.key("version").text(version());
        json.key("selection").text(selection_text(filter));
        json.key("sort").text(filter.sort.empty() ? "" : short_name(device_field(filter.sort)));
        json.key("types").value(Names(spellings(DType{}).begin(), spellings(DType{}).end()));
        json.key("features").value(feature_names({(1U << feature_count) - 1}));
        json.key("noise").value(noise_words(*opened));
        write_rows(json.key("vendors"), vendor_rows());
        write_scales(json);
        write_tables(json, tables_of(filter, *opened));
    };
    return json_object(write, false);
}

}  // namespace
}  // namespace page

std::string catalog_html(const CatalogFilter& filter) {
    const std::string data = page::data_json(filter);
    std::string html = reinterpret_cast<const char*>(page::before_data);
    // Without a `<`, nothing in a catalog's text can end the element that holds it.
    html += text::join(text::split(data, '<'), "\\u003c");
    return html += reinterpret_cast<const char*>(page::after_data);
}

}  // namespace gpuspec
