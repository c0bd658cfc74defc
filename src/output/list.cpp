// One row for each kind of GPU: `list` and `catalog`.
#include <algorithm>

#include "model/brand.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "output/field_text.hpp"
#include "output/table.hpp"

namespace gpuspec {
namespace {

using namespace output;

Names figure_titles() { return {"Arch", "Units", "Memory", "Bandwidth", "FP32", "FP16", "BF16"}; }

Names figures_of(const Device& device) {
    const auto cell = [&](std::string_view field) { return cell_text(device_field(field), device); };
    return {device.arch.value_or("?"),
            cell("units"),
            cell("memory"),
            cell("bandwidth"),
            cell("fp32"),
            cell("fp16"),
            cell("bf16")};
}

Names operator+(Names first, Names rest) {
    first.insert(first.end(), std::move_iterator(rest.begin()), std::move_iterator(rest.end()));
    return first;
}

std::string legend(Style style) {
    return faint("Peaks are dense TFLOP/s for one device.  ? unknown  - not in the hardware", style) + "\n";
}

std::string short_label(const Device& device) {
    std::string label = device.label();
    if (const Brand* brand = brand_of(device))
        for (const std::string_view word : brand->needless_words)
            if (label.starts_with(word)) label.erase(0, word.size());
    return (device.kind == Kind::partition ? "part of " : device.kind == Kind::virtual_gpu ? "vGPU " : "") + label;
}

struct Group {
    Names cells;  ///< The label and the figures.
    std::string runtime;
    std::string state;
    std::string reason;
    std::vector<int> ordinals = {};
    int count = 0;
};

std::vector<Group> fold(const Report& report) {
    std::vector<Group> groups;
    for (const Device& device : report.devices) {
        const bool is_main = !device.ordinal || device.runtime.optional() == report.main_runtime();
        const Group alone{Names{short_label(device)} + figures_of(device),
                          is_main || !device.runtime ? "" : text::format("{}:", to_string(*device.runtime)),
                          std::string(to_string(device.state.value_or(State::ready))), device.reason.value_or("")};
        auto group = std::ranges::find_if(groups, [&](const Group& other) {
            return other.cells == alone.cells && other.runtime == alone.runtime && other.state == alone.state &&
                   other.reason == alone.reason;
        });
        if (group == groups.end()) group = groups.insert(group, alone);
        ++group->count;
        if (device.ordinal) group->ordinals.push_back(*device.ordinal);
    }
    return groups;
}

// "0-3,6"
std::string ranges_text(std::vector<int> ordinals) {
    std::ranges::sort(ordinals);
    Names ranges;
    for (std::size_t first = 0, last = 0; first < ordinals.size(); first = ++last) {
        while (last + 1 < ordinals.size() && ordinals[last + 1] - 1 == ordinals[last]) ++last;
        ranges.push_back(first == last ? std::to_string(ordinals[first])
                                       : text::format("{}-{}", ordinals[first], ordinals[last]));
    }
    return ranges.empty() ? "-" : text::join(ranges, ",");
}

std::string host_text(const Host& host) {
    Names parts;
    if (host.cpu) parts.push_back(*host.cpu);
    if (host.cores) parts.push_back(text::format("{} core{}", *host.cores, *host.cores == 1 ? "" : "s"));
    if (host.memory_bytes) parts.push_back(bytes_text(static_cast<double>(*host.memory_bytes)));
    if (host.vector_isa && !host.vector_isa->empty()) parts.push_back(host.vector_isa->back());
    return parts.empty() ? "" : wrap("Host: " + text::join(parts, ", "));
}

}  // namespace

std::string output::scope_notes(const std::vector<Device>& devices) {
    Names notes;
    for (const Device& device : devices) {
        if (!device.scope) continue;
        std::string note = wrap(text::format("{}: one device is {}.", device.label(), *device.scope));
        if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
    }
    return text::join(notes, "");
}

std::string to_text(const Report& report, Style style) {
    if (report.devices.empty())
        return host_text(report.host) + wrap(text::format("No GPU: {}.", diagnose(report).front().problem)) +
               "Any GPU's figures are a look-up away: gpuspec lookup \"H100 SXM\"\n";

    Table table("lflrrrrrr", Names{"#", "GPU"} + figure_titles());
    std::string notes;
    for (Group& group : fold(report)) {
        if (group.count > 1) group.cells[0] = text::format("{}x {}", group.count, group.cells[0]);
        table.add(Names{group.runtime + ranges_text(group.ordinals)} + group.cells);
        const std::string note = wrap(text::format("{} ({}): {}.", group.cells[0], group.state, group.reason));
        if (!group.reason.empty() && !text::contains("\n" + notes, "\n" + note)) notes += note;
    }
    notes += scope_notes(report.devices);
    const auto with_driver =
        std::ranges::find_if(report.devices, [](const Device& device) { return device.driver_version.has_value(); });
    if (with_driver != report.devices.end())
        notes += wrap("Driver: " + *with_driver->driver_version +
                      (with_driver->cuda_version ? ", CUDA " + *with_driver->cuda_version : ""));
    return table.render(style) + legend(style) + notes + host_text(report.host);
}

std::string to_text(const std::vector<Mention>& mentions, Style style) {
    Table table("rlrrrrrrr", Names{"Count", "GPU"} + figure_titles());
    std::vector<Device> devices;
    for (const auto& [device, count] : mentions) {
        table.add(Names{std::to_string(count), short_label(device)} + figures_of(device));
        devices.push_back(device);
    }
    return table.render(style) + legend(style) + scope_notes(devices);
}

std::string catalog_text(const std::vector<Device>& products, Style style) {
    Table table("llrrrrrr", Names{"Product"} + figure_titles());
    for (const Device& product : products) table.add(Names{product.label()} + figures_of(product));
    return table.render(style) + legend(style) + scope_notes(products);
}

}  // namespace gpuspec
