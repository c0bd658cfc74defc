#include "measure/json.hpp"

#include "gpuspec/catalog.hpp"
#include "gpuspec/error.hpp"
#include "measure/figures.hpp"
#include "model/shape_json.hpp"
#include "model/text.hpp"
#include "os/files.hpp"

namespace gpuspec {
namespace output {
namespace {

constexpr int measurement_schema = 2;

// A result's summary has each value under the keys that a report would give it.
struct SummaryKey {
    std::string group, key, figure;
};

// A bare type comes after the units' own rates, which it may then change.
std::vector<SummaryKey> summary_keys() {
    std::vector<SummaryKey> keys;
    for (const auto peaks : {std::span<const Peak>(unit_peaks), std::span<const Peak>(type_peaks)})
        for (const Peak peak : peaks) {
            const std::string name(to_string(peak));
            keys.push_back({"peak_flops", name, name});
            if (is_narrow_matrix(peak) || measuring::is_bare_type(name))
                keys.push_back({"sparse_peak_flops", name, std::string(measuring::sparse_prefix) + name});
        }
    for (const auto& type : measuring::figure_types) {
        const std::string name(type.name);
        if (type.quantity == Quantity::bytes_per_s) keys.push_back({"bandwidth_bytes_per_s", name, name});
        if (type.quantity == Quantity::seconds) keys.push_back({"latency_s", name.substr(0, name.find('_')), name});
    }
    return keys;
}

ByName<std::optional<double>> summary(const Measurement& result, std::string_view group) {
    ByName<std::optional<double>> values;
    for (const auto& each : summary_keys())
        if (each.group == group) values.emplace_back(each.key, result.value(each.figure));
    return values;
}

template <class T>
T member_of(const nlohmann::json& object, const std::string& key, T otherwise) try {
    if (object.contains(key)) read_json(object.at(key), shape_of<T>(), &otherwise);
    return otherwise;
} catch (const InputError&) {
    throw InputError(text::format("{} has the wrong type", key));
}

// In schema 1, a bare type was the vector unit's rate.
std::string current_name(const std::string& name, std::int64_t schema) {
    return schema == 1 && measuring::among(spellings(Peak{}), name + "_vector") ? name + "_vector" : name;
}

void set_value(Measurement& result, std::string name, double value) {
    if (const Figure* known = result.find(name))
        name = known->name;
    else if (measuring::is_bare_type(name))
        name += measuring::among(result.vector_types, name) ? "_vector" : "_matrix";
    if (!measuring::among(figure_names(), name)) return;
    const auto figure = std::ranges::find(result.figures, name, &Figure::name);
    if (figure == result.figures.end())
        return result.figures.push_back({name, measuring::type_of(name).quantity, value});
    figure->value = value;
    figure->per_clock.reset();
}

// The summary holds: a baseline may be written by hand with no more than that, or have its values edited.
void read_summary(Measurement& result, const nlohmann::json& object, std::int64_t schema) {
    const Measurement recorded = result;
    for (const auto& [group, key, figure] : summary_keys()) {
        if (!object.contains(group)) continue;
        if (!object.at(group).is_object()) throw InputError(text::format("{} must be an object", group));
        const auto value = member_of(object.at(group), key, std::optional<double>());
        if (value && *value <= 0) throw InputError(text::format("{} must be positive", key));
        if (const auto name = current_name(figure, schema); value && value != recorded.value(name))
            set_value(result, name, *value);
    }
}

Measurement read_result(const nlohmann::json& object, std::int64_t schema) {
    if (object.contains("figures") && object.at("figures").size() > 256) throw InputError("more than 256 figures");
    if (object.contains("peers") && object.at("peers").size() > 256) throw InputError("more than 256 peers");
    Measurement result;
    if (object.is_object()) read_json(object, Measurement::shape(), &result);
    if (result.device.empty() || result.api.empty()) throw InputError("a result needs a device and an api");
    Names names;
    for (Figure& figure : result.figures) {
        if (figure.name.empty()) throw InputError("a figure needs a name");
        figure.name = names.emplace_back(current_name(figure.name, schema));
        figure.quantity = measuring::type_of(figure.name).quantity;
        if (figure.value && *figure.value <= 0) throw InputError(text::format("{} must be positive", figure.name));
    }
    if (!object.contains("vector_types"))
        result.vector_types = measuring::vector_types(result.product ? lookup(*result.product) : Device(), names);
    read_summary(result, object, schema);
    return result;
}

}  // namespace

Measurements read_measurements(const nlohmann::json& object) {
    const auto results = object.find("results");
    if (results == object.end() || !results->is_array())
        throw InputError("not measurements, as it has no list of results");
    if (results->size() > 4096) throw InputError("more than 4096 results");
    const auto schema = member_of<std::int64_t>(object, "schema", 1);
    if (schema < 1 || schema > measurement_schema)
        throw InputError(text::format("schema {} is not known; this version reads 1 and 2", schema));
    // The host is a report's.
    const nlohmann::json report{{"schema", object.value("schema", nlohmann::json(schema_version))},
                                {"host", object.value("host", nlohmann::json())},
                                {"devices", nlohmann::json::array()}};
    Measurements measurements{read_report(report).host};
    for (const auto& result : *results) measurements.results.push_back(read_result(result, schema));
    return measurements;
}

}  // namespace output

GPUSPEC_SHAPE(Figure, GPUSPEC_FIGURE_MEMBERS, "Figure", "One measured figure")
GPUSPEC_SHAPE(PeerCopy, GPUSPEC_PEER_COPY_MEMBERS, "PeerCopy", "A measured copy from one GPU to another")
GPUSPEC_SHAPE(Measurement, GPUSPEC_MEASUREMENT_MEMBERS, "Measurement", "One device's figures",
              GPUSPEC_COMPUTED(peak_flops, "The rates, under a Device's keys", output::summary(self, "peak_flops")),
              GPUSPEC_COMPUTED(sparse_peak_flops, "The same with 2:4 sparsity",
                               output::summary(self, "sparse_peak_flops")),
              GPUSPEC_COMPUTED(bandwidth_bytes_per_s, "Of read, write, copy, the caches and the host's link",
                               output::summary(self, "bandwidth_bytes_per_s")),
              GPUSPEC_COMPUTED(latency_s, "Of the caches, the memory and a launch", output::summary(self, "latency_s")),
              GPUSPEC_COMPUTED(launch_latency_s, "Of a launch", self.value("launch")))

// The schema and the host are written as a report's are.
std::string to_json(const Measurements& measurements, const std::optional<Names>& problems) {
    return json_object([&](JsonWriter& json) {
        json.key("schema").value(shaped(output::measurement_schema));
        output::write_host(json, measurements.host, false);
        json.key("results").value(shaped(measurements.results));
        json.key("problems").value(shaped(problems));
    });
}

Measurements measurements_from_json(std::string_view json, std::string_view origin) {
    const auto object = parse_json(json, origin);
    try {
        return output::read_measurements(object);
    } catch (const InputError& error) {
        throw InputError(text::format("{}: {}", origin, error.what()));
    }
}

Measurements read_measurements(const std::string& path) {
    return measurements_from_json(os::read_input(path, 16), path);
}

}  // namespace gpuspec
