// Results, described for validators and for the manual.
#include <algorithm>

#include "model/json.hpp"
#include "model/shape.hpp"
#include "model/text.hpp"
#include "output/schema.hpp"

namespace gpuspec::output {
namespace {

// Each once, in the order of first mention.
void gather_objects(const Shape& shape, std::vector<const Shape*>& objects) {
    if (shape.item) return gather_objects(*shape.item, objects);
    if (shape.kind != Shape::Kind::object || std::ranges::count(objects, &shape) > 0) return;
    objects.push_back(&shape);
    for (const Member& member : shape.members) gather_objects(*member.shape, objects);
}

std::vector<const Shape*> objects_in(std::span<const Shape* const> results) {
    std::vector<const Shape*> objects;
    for (const Shape* result : results) gather_objects(*result, objects);
    return objects;
}

std::string_view json_type(FieldType type) {
    constexpr std::string_view names[] = {"boolean", "integer", "number", "string", "array", "array"};
    return names[static_cast<int>(type) - 1];
}

Json nullable(Json schema) { return {{"anyOf", {std::move(schema), {{"type", "null"}}}}}; }

Json shape_schema(const Shape& shape) {
    switch (shape.kind) {
        case Shape::Kind::optional: return nullable(shape_schema(*shape.item));
        case Shape::Kind::list: return {{"type", "array"}, {"items", shape_schema(*shape.item)}};
        case Shape::Kind::map: return {{"type", "object"}, {"additionalProperties", shape_schema(*shape.item)}};
        case Shape::Kind::object: return {{"$ref", text::format("#/$defs/{}", shape.name)}};
        case Shape::Kind::value: break;
    }
    if (shape.choices.empty()) return {{"type", json_type(shape.type)}};
    return {{"enum", std::vector(shape.choices.begin(), shape.choices.end())}};
}

// Later versions may add keys, so an object forbids none.
Json object_schema(const Shape& shape) {
    Json required = Json::array(), properties = Json::object();
    for (const Member& member : shape.members) {
        const Json plain = shape_schema(*member.shape);
        required.push_back(member.name);
        Json& property = properties[std::string(member.name)] = member.form == Form::or_null ? nullable(plain) : plain;
        property["description"] = member.description;
    }
    return {{"description", shape.description}, {"type", "object"}, {"required", required}, {"properties", properties}};
}

std::string type_words(const Shape& shape) {
    switch (shape.kind) {
        case Shape::Kind::optional: return type_words(*shape.item) + " or null";
        case Shape::Kind::list: return "list of " + type_words(*shape.item);
        case Shape::Kind::map: return "map of " + type_words(*shape.item);
        case Shape::Kind::object: return text::format("[{}](#{})", shape.name, text::lower(shape.name));
        case Shape::Kind::value: break;
    }
    return std::string(json_type(shape.type));
}

}  // namespace

std::string result_schema(std::span<const Shape* const> results) {
    Json schema{{"$schema", "https://json-schema.org/draft/2020-12/schema"}};
    for (const Shape* result : results) schema["anyOf"].push_back(shape_schema(*result));
    for (const Shape* object : objects_in(results)) schema["$defs"][std::string(object->name)] = object_schema(*object);
    return dump(schema);
}

std::string result_tables(std::span<const Shape* const> results) {
    Names tables;
    for (const Shape* object : objects_in(results)) {
        std::string& table = tables.emplace_back(text::format(
            "## {}\n\n{}.\n\n| Key | Type | Meaning |\n|---|---|---|\n", object->name, object->description));
        for (const Member& member : object->members)
            table += text::format("| `{}` | {}{} | {} |\n", member.name, type_words(*member.shape),
                                  member.form == Form::or_null ? " or null" : "", describe(member));
    }
    return text::join(tables, "\n");
}

}  // namespace gpuspec::output
