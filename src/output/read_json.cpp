// Reads reports and devices back.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "gpuspec/error.hpp"
#include "model/boards.hpp"
#include "model/facts.hpp"
#include "model/text.hpp"
#include "output/json.hpp"

namespace gpuspec {
namespace output {
namespace {

const nlohmann::json* member(const nlohmann::json* object, std::string_view key) {
    if (!object) return nullptr;
    const auto found = object->find(key);
    return found == object->end() || found->is_null() ? nullptr : &*found;
}

// Tools that pass a report on may write 9 as 9.0.
std::int64_t whole_number(const nlohmann::json& json, double most) {
    const auto number = json.get<double>();
    if (number < 0 || number > most || number != std::floor(number)) throw InputError("not a whole number in range");
    return json.get<std::int64_t>();
}

Value value_of(const nlohmann::json& json, FieldType type) {
    switch (type) {
        case FieldType::boolean: return json.get<bool>();
        case FieldType::text: return json.get<std::string>();
        case FieldType::names: return json.get<Names>();
        case FieldType::integer: return whole_number(json, 9e18);
        case FieldType::capability:
            return ComputeCapability{int(whole_number(json.at(0), 1e6)), int(whole_number(json.at(1), 1e6))};
        case FieldType::number: break;
    }
    const auto number = json.get<double>();
    if (number < 0 || number > 1e30) throw InputError("out of range");
    return number;
}

// A later version may know more of them.
Names known_features(const nlohmann::json& json) {
    static const Names known = feature_names({~0U});
    auto names = json.get<Names>();
    std::erase_if(
        names, [](const std::string& name) { return std::ranges::count(known, text::lower(text::trim(name))) == 0; });
    return names;
}

// Without the library's "[json.exception.type_error.302]".
std::string_view cause_of(const std::exception& error) {
    const std::string_view what = error.what();
    return what.starts_with("[json.") ? what.substr(what.find(']') + 2) : what;
}

template <class Owner>
void read_field(Owner& owner, const Field<Owner>& field, const nlohmann::json& json,
                const nlohmann::json* sources) try {
    Source source{SourceKind::user, "a saved report"};
    if (const auto* saved = member(sources, field.name))
        source = {parse<SourceKind>(saved->at("kind").template get<std::string>(), "kind of source"),
                  text::intern(saved->value("detail", ""))};
    field.assign(owner, field.name == "features" ? known_features(json) : value_of(json, field.type), source);
} catch (const std::exception& error) {
    throw InputError(text::format("field {}: {}", field.name, cause_of(error)));
}

// Half of the keys are null, so going by the object's keys is quicker than asking for each field.
template <class Owner>
Owner read_fields(const nlohmann::json& object, std::span<const Field<Owner>> fields) {
    if (!object.is_object()) throw InputError("a device or host must be an object");
    // Never freed, since another thread may read during exit.
    static const auto& by_name = *[&] {
        auto* index = new std::unordered_map<std::string_view, const Field<Owner>*>;
        for (const auto& field : fields) index->emplace(field.name, &field);
        return index;
    }();
    Owner owner{};
    const auto* sources = member(&object, "sources");
    const auto read = [&](std::string_view name, const nlohmann::json& json) {
        const auto field = by_name.find(name);
        if (field != by_name.end()) read_field(owner, *field->second, json, sources);
        return field != by_name.end();
    };
    std::string dotted;
    for (const auto& [key, json] : object.get_ref<const nlohmann::json::object_t&>()) {
        if (json.is_null() || read(key, json) || !json.is_object() || &json == sources) continue;
        for (const auto& [inner_key, inner] : json.template get_ref<const nlohmann::json::object_t&>())
            if (!inner.is_null()) read(dotted.assign(key).append(".").append(inner_key), inner);
    }
    return owner;
}

std::vector<Range> read_ranges(const nlohmann::json& object) try {
    std::vector<Range> ranges;
    const auto* saved = member(&object, "ranges");
    if (!saved || saved->empty()) return ranges;
    for (const auto& field : device_fields())
        if (const auto* ends = member(saved, short_name(field)))
            ranges.push_back({short_name(field), std::get<double>(value_of(ends->at(0), FieldType::number)),
                              std::get<double>(value_of(ends->at(1), FieldType::number))});
    return ranges;
} catch (const std::exception& error) {
    throw InputError(text::format("field ranges: {}", cause_of(error)));
}

// Schema 1 had no key for a type's peak, and called a vector rate by its type.
void migrate_from_schema_1(Device& device) {
    for (const Peak peak : unit_peaks)
        if (const std::string_view key = to_string(peak); key.ends_with("_vector"))
            device.peak_flops[peak] = device.peak_flops[peak_of(parse_dtype(key.substr(0, key.find('_'))))];
    if (std::ranges::any_of(device.peak_flops.values, &Fact<double>::has_value)) settle_type_peaks(device);
}

Device read_device(const nlohmann::json& object, bool is_schema_1) {
    Device device = read_fields(object, device_fields());
    device.ranges = read_ranges(object);
    if (is_schema_1) migrate_from_schema_1(device);
    return device;
}

}  // namespace

Report read_report(const nlohmann::json& object) try {
    const auto *schema = member(&object, "schema"), *devices = member(&object, "devices");
    if (!schema || !devices || !devices->is_array())
        throw InputError("not a report, which is the list of a machine's GPUs as JSON");
    if (*schema != 1 && *schema != schema_version)
        throw InputError(text::format("gpuspec {} reads only schemas 1 and {}, not {}", version(), schema_version,
                                      text::quoted(schema->dump())));
    Report report;
    if (const auto* host = member(&object, "host")) report.host = read_fields(*host, host_fields());
    if (devices->size() > 4096) throw InputError("more than 4096 devices");
    report.devices.reserve(devices->size());
    for (const auto& device : *devices) report.devices.push_back(read_device(device, *schema == 1));
    if (const auto* probes = member(&object, "probes"))
        for (const auto& probe : *probes)
            report.probes.push_back({probe.at("name"),
                                     parse<ProbeStatus>(probe.at("status").get<std::string>(), "probe status"),
                                     probe.value("detail", ""), probe.value("remedy", "")});
    if (const auto* boards = member(&object, "boards"))
        read_json(*boards, shape_of<std::vector<Board>>(), &report.boards);
    check_boards(report);
    return report;
} catch (const nlohmann::json::exception& error) {
    throw InputError(text::format("damaged report: {}", cause_of(error)));
}

}  // namespace output

Device device_from_json(std::string_view json) {
    // A device on its own names no schema, and has had `ranges` since the second.
    const auto object = parse_json(json, "device");
    return output::read_device(object, !object.contains("ranges"));
}

Report report_from_json(std::string_view json) { return output::read_report(parse_json(json, "report")); }

}  // namespace gpuspec
