// One device in full, and several side by side.
#include <algorithm>
#include <utility>

#include "gpuspec/reflect.hpp"
#include "model/text.hpp"
#include "output/field_text.hpp"
#include "output/table.hpp"

namespace gpuspec {
namespace {

using namespace output;

constexpr std::size_t label_width = 38;

// Long details are citations, which many fields share.
std::string source_text(Source source, std::vector<std::string_view>& notes) {
    if (source.detail.size() <= 60) return text::format("{}: {}", to_string(source.kind), source.detail);
    auto note = std::ranges::find(notes, source.detail);
    if (note == notes.end()) note = notes.insert(note, source.detail);
    return text::format("{} [{}]", to_string(source.kind), note - notes.begin() + 1);
}

std::string line_of(std::string_view label, std::string_view value, std::string_view source, Style style) {
    std::string lines = wrap(value, std::string(label_width, ' ')).replace(0, label.size(), label);
    if (source.empty()) return lines;
    lines.pop_back();
    const std::size_t last_line = lines.size() - (lines.rfind('\n') + 1), source_column = label_width + 16;
    return lines + std::string(last_line + 2 < source_column ? source_column - last_line : 2, ' ') +
           faint(text::printable(source), style) + "\n";
}

// A type that every device lacks gets no rows.
void add_rows(Table& table, std::string_view title, const std::vector<Device>& devices) {
    const auto& field = device_field(title);
    if (std::ranges::all_of(devices, [&](const Device& device) { return field.value(device) == Value(0.0); })) return;
    const auto top = [&](const Device& device) { return device.range(field.name).value_or(Range()).high; };
    double most = 0;
    for (const Device& device : devices) most = std::max(most, top(device));
    for (const Device& device : devices)
        table.add({std::string(std::exchange(title, "")), device.label(), value_text(field, device),
                   most > 0 ? bar(top(device) / most, 24) : ""});
}

}  // namespace

std::string to_text(const Device& device, bool with_sources, Style style) {
    std::string text;
    std::vector<std::string_view> notes;
    for (const auto& field : device_fields()) {
        const Value value = field.value(device);
        const bool is_dense_peak = field.name.starts_with("peak_flops");
        const bool is_known = value.index() != 0 || listed_range(device, field);
        if (is_known ? !is_dense_peak && value == Value(0.0) : !is_dense_peak || !device.arch) continue;
        if (repeats_its_type(field)) continue;
        if (field.name == "candidates" && device.match != Match::ambiguous) continue;
        const std::string source = with_sources && value.index() != 0 ? source_text(field.source(device), notes) : "";
        text += line_of(field.name.substr(0, label_width - 1), value_text(field, device), source, style);
    }
    for (std::size_t i = 0; i < notes.size(); ++i)
        text.append(i == 0 ? "\n" : "").append(wrap(notes[i], "    ").replace(0, 3, text::format("[{}]", i + 1)));
    return text;
}

std::string comparison_text(const std::vector<Device>& devices, Style style) {
    Table table("lfrl");
    for (const auto* title : {"memory", "bandwidth", "link_bandwidth"}) add_rows(table, title, devices);
    for (const auto type : spellings(DType{})) add_rows(table, type, devices);
    return table.render(style) +
           faint("Peaks are dense, for one device, on the faster of the vector and matrix units.", style) + "\n" +
           scope_notes(devices);
}

}  // namespace gpuspec
