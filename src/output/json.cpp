#include "output/json.hpp"

#include <cmath>

namespace gpuspec {
namespace output {
namespace {

// The `peak_flops` of `peak_flops.bf16`; empty for a field that is not nested.
std::string_view group_of(std::string_view field) {
    const auto dot = field.find('.');
    return field.substr(0, dot == field.npos ? 0 : dot);
}

template <class Owner>
void write_values(JsonWriter& json, const Owner& owner, std::span<const Field<Owner>> fields) {
    for (auto field = fields.begin(); field != fields.end();) {
        const std::string_view group = group_of(field->name);
        const auto write_group = [&] {
            for (; field != fields.end() && group_of(field->name) == group; ++field)
                json.key(field->name.substr(group.empty() ? 0 : group.size() + 1)).value(field->value(owner));
        };
        group.empty() ? write_group() : json.key(group).object(write_group);
    }
}

template <class Owner>
void write_sources(JsonWriter& json, const Owner& owner, std::span<const Field<Owner>> fields) {
    json.key("sources").object([&] {
        for (const auto& field : fields) {
            if (field.value(owner).index() == 0) continue;
            const Source source = field.source(owner);
            json.key(field.name).object([&] {
                json.key("kind").text(to_string(source.kind));
                json.key("detail").text(source.detail);
            });
        }
    });
}

void write_range(JsonWriter& json, const Range& range) {
    const bool is_integer = device_field(range.name).type == FieldType::integer;
    json.key(range.name).list([&] {
        for (const double end : {range.low, range.high})
            json.value(is_integer ? Value(std::int64_t{std::llround(end)}) : Value(end));
    });
}

void write_members(JsonWriter& json, const Device& device, bool with_sources) {
    write_values(json, device, device_fields());
    json.key("ranges").object([&] {
        for (const Range& range : device.ranges) write_range(json, range);
    });
    if (with_sources) write_sources(json, device, device_fields());
}

void write_devices(JsonWriter& json, const std::vector<Device>& devices, bool with_sources) {
    json.expect((devices.size() + 1) * (with_sources ? 24 << 10 : 6 << 10));
    json.list([&] {
        for (const Device& device : devices) json.object([&] { write_members(json, device, with_sources); });
    });
}

}  // namespace

void write_host(JsonWriter& json, const Host& host, bool with_sources) {
    json.key("host").object([&] {
        write_values(json, host, host_fields());
        if (with_sources) write_sources(json, host, host_fields());
    });
}

}  // namespace output

GPUSPEC_SHAPE(ProbeResult, GPUSPEC_PROBE_RESULT_MEMBERS, "Probe", "How one source of facts fared")

std::string products_json(const std::vector<Device>& products, bool with_sources) {
    return json_object([&](JsonWriter& json) { output::write_devices(json.key("products"), products, with_sources); });
}

std::string to_json(const Device& device, bool with_sources) {
    return json_object([&](JsonWriter& json) { output::write_members(json, device, with_sources); });
}

std::string to_json(const std::vector<Mention>& mentions) {
    return json_object([&](JsonWriter& json) {
        json.key("products").list([&] {
            for (const Mention& mention : mentions)
                json.object([&] {
                    output::write_members(json, mention.device, false);
                    json.key("count").value(shaped(mention.count));
                });
        });
    });
}

std::string to_json(const Report& report, bool with_sources) {
    return json_object([&](JsonWriter& json) {
        json.key("schema").value(shaped(output::schema_version));
        output::write_host(json, report.host, with_sources);
        output::write_devices(json.key("devices"), report.devices, with_sources);
        json.key("probes").value(shaped(report.probes));
        if (!report.boards.empty()) json.key("boards").value(shaped(report.boards));
    });
}

}  // namespace gpuspec
