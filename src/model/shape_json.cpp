#include "model/shape_json.hpp"

#include "gpuspec/error.hpp"
#include "model/text.hpp"

namespace gpuspec {
namespace {

Value value_in(const nlohmann::json& json, FieldType type) {
    if (type == FieldType::boolean && json.is_boolean()) return json.get<bool>();
    if (type == FieldType::integer && json.is_number_integer()) return json.get<std::int64_t>();
    if (type == FieldType::integer && json.is_number_float())  // Some tools write 1 as 1.0.
        if (const auto whole = as_whole(json.get<double>())) return *whole;
    if (type == FieldType::number && json.is_number()) return json.get<double>();
    if (type == FieldType::text && json.is_string()) return json.get<std::string>();
    throw InputError("it has the wrong type");
}

}  // namespace

void read_json(const nlohmann::json& json, const Shape& shape, void* value) {
    if (json.is_null()) {
        if (shape.kind == Shape::Kind::optional) shape.set(value, {});
        return;
    }
    if (shape.kind == Shape::Kind::value) return shape.set(value, value_in(json, shape.type));
    if (shape.kind == Shape::Kind::optional) return read_json(json, *shape.item, shape.add(value, {}));
    if (shape.kind == Shape::Kind::list ? !json.is_array() : !json.is_object())
        throw InputError("it has the wrong type");
    for (const Member& member : shape.members) {
        const auto found = json.find(member.name);
        if (!member.stored || found == json.end()) continue;
        try {
            read_json(*found, *member.stored, static_cast<char*>(value) + member.offset);
        } catch (const InputError& error) {
            throw InputError(text::format("{}: {}", member.name, error.what()));
        }
    }
    if (shape.item)
        for (const auto& [key, item] : json.items())
            if (void* place = shape.add(value, key)) read_json(item, *shape.item, place);
}

void read_json_text(std::string_view json, const Shape& shape, void* value) {
    read_json(parse_json(json, shape.name), shape, value);
}

}  // namespace gpuspec
