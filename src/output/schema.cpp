#include "output/schema.hpp"

#include "gpuspec/report.hpp"
#include "model/json.hpp"
#include "model/text.hpp"

namespace gpuspec::output {
namespace {

constexpr std::string_view ranges_description =
    "The lowest and highest value of each number on which the candidates differ, or that is rated as a range";

template <class T>
Spellings choices() {
    if constexpr (Named<T>)
        return spellings(T{});
    else
        return {};
}

Spellings choices_of(std::string_view field) {
#define GPUSPEC_CHOICES(type, name, unit, description) \
    if (field == #name) return choices<type>();
    GPUSPEC_DEVICE_FIELDS(GPUSPEC_CHOICES)
    return {};
}

Json one_of(Spellings choices) { return {{"enum", std::vector(choices.begin(), choices.end())}}; }

Json type_of(FieldType type) {
    const auto or_null = [](const char* name) { return Json::array({name, "null"}); };
    switch (type) {
        case FieldType::boolean: return {{"type", or_null("boolean")}};
        case FieldType::integer: return {{"type", or_null("integer")}, {"minimum", 0}};
        case FieldType::number: return {{"type", or_null("number")}, {"minimum", 0}};
        case FieldType::text: return {{"type", or_null("string")}};
        case FieldType::names: return {{"type", or_null("array")}, {"items", {{"type", "string"}}}};
        case FieldType::capability: break;
    }
    return {{"type", or_null("array")}, {"items", {{"type", "integer"}}}, {"minItems", 2}, {"maxItems", 2}};
}

// Later versions may add keys, so an object forbids none.
Json object_with(const Json& properties) {
    Json required = Json::array();
    for (const auto& property : properties.items()) required.push_back(property.key());
    return {{"type", "object"}, {"required", required}, {"properties", properties}};
}

template <class Owner>
Json schema_of(std::span<const Field<Owner>> fields) {
    Json properties = Json::object(), groups = Json::object();
    for (const auto& field : fields) {
        Json schema = choices_of(field.name).empty() ? type_of(field.type) : one_of(choices_of(field.name));
        if (schema.contains("enum")) schema["enum"].push_back(nullptr);
        schema["description"] = field.unit == FieldUnit::none
                                    ? std::string(field.description)
                                    : text::format("{} ({})", field.description, to_string(field.unit));
        const auto dot = field.name.find('.');
        (dot == std::string_view::npos
             ? properties
             : groups[std::string(field.name.substr(0, dot))])[std::string(field.name.substr(dot + 1))] = schema;
    }
    for (const auto& group : groups.items()) properties[group.key()] = object_with(group.value());
    if constexpr (std::is_same_v<Owner, Device>) {
        const Json ends{{"type", "array"}, {"items", {{"type", "number"}}}, {"minItems", 2}, {"maxItems", 2}};
        properties["ranges"] = {
            {"type", "object"}, {"additionalProperties", ends}, {"description", ranges_description}};
    }
    Json schema = object_with(properties);
    schema["properties"]["sources"] = {{"type", "object"}, {"additionalProperties", {{"$ref", "#/$defs/source"}}}};
    return schema;
}

template <class Owner>
std::string table_of(std::string_view title, std::span<const Field<Owner>> fields) {
    std::string table = text::format("## {}\n\n| Field | Unit | Meaning |\n|---|---|---|\n", title);
    for (const auto& field : fields)
        table += text::format("| `{}` | {} | {} |\n", field.name, to_string(field.unit), field.description);
    return table;
}

}  // namespace

std::string report_schema() {
    const Json words{{"type", "string"}};
    const auto list_of = [](const char* item) { return Json{{"type", "array"}, {"items", {{"$ref", item}}}}; };
    Json schema{{"$schema", "https://json-schema.org/draft/2020-12/schema"}, {"title", "gpuspec report"}};
    schema.update(object_with({{"schema", {{"const", schema_version}}},
                               {"host", {{"$ref", "#/$defs/host"}}},
                               {"devices", list_of("#/$defs/device")},
                               {"probes", list_of("#/$defs/probe")}}));
    schema["properties"]["boards"] = {{"type", "array"},
                                      {"description", "After a survey: each GPU's links and health"}};
    schema["$defs"] = {
        {"device", schema_of(device_fields())},
        {"host", schema_of(host_fields())},
        {"probe",
         object_with(
             {{"name", words}, {"status", one_of(spellings(ProbeStatus{}))}, {"detail", words}, {"remedy", words}})},
        {"source", object_with({{"kind", one_of(spellings(SourceKind{}))}, {"detail", words}})}};
    return dump(schema);
}

std::string field_tables() {
    return text::format("{}| `ranges` |  | {} |\n\n{}", table_of("Device", device_fields()), ranges_description,
                        table_of("Host", host_fields()));
}

}  // namespace gpuspec::output
