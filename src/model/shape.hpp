// A result's type as data, so that the code which writes, reads, binds and documents results is compiled once.
#pragma once

#include <functional>

#include "gpuspec/members.hpp"
#include "gpuspec/reflect.hpp"

namespace gpuspec {

/// See members.hpp.
enum class Form : unsigned char { plain, or_null, whole, spread };

/// A value of any type that has a shape.
struct Shaped {
    const Shape* shape;
    const void* data;
};

struct Member {
    using Use = std::function<void(Shaped)>;

    std::string_view name, description;
    Form form = Form::plain;
    const Shape* shape = nullptr;   ///< Of what is shown.
    const Shape* stored = nullptr;  ///< Of what the owner holds at `offset`; null for a member that is only computed.
    std::ptrdiff_t offset = 0;
    void (*compute)(const void* owner, const Use& use) = nullptr;

    /// Calls `use` with the member's value, which may not outlive the call.
    void visit(const void* owner, const Use& use) const;
};

struct Shape {
    enum class Kind : unsigned char { value, optional, list, map, object };
    Kind kind;

    // A value.
    FieldType type = FieldType::text;
    Spellings choices = {};
    Value (*get)(const void*) = nullptr;
    void (*set)(void*, const Value&) = nullptr;  ///< Takes the alternative that `type` names. Empties an optional.

    // An optional, a list or a map.
    const Shape* item = nullptr;
    std::size_t (*size)(const void*) = nullptr;
    const void* (*at)(const void*, std::size_t) = nullptr;
    std::string_view (*key)(const void*, std::size_t) = nullptr;
    void* (*add)(void*, std::string_view key) = nullptr;  ///< Null for a key that the map has no place for.

    // An object.
    std::string_view name = {}, description = {};
    std::span<const Member> members = {};  ///< With those that are spread in their place.
};

template <class T>
using ByName = std::vector<std::pair<std::string, T>>;

template <class T>
const Shape& shape_of();

template <class T>
Shaped shaped(const T& value) {
    return {&shape_of<T>(), static_cast<const void*>(&value)};
}

/// The member's description, with an enumeration's choices.
std::string describe(const Member& member);

/// Indented with a final newline, or on one line without.
std::string json_text(const Value& value);
std::string json_text(Shaped value, bool indented = true);
/// One object of these values. An object without a name is spread.
std::string json_text(std::initializer_list<std::pair<std::string_view, Shaped>> members, bool indented = true);
/// Reads what `json_text` wrote into a new value of that shape. Throws InputError.
void read_json_text(std::string_view json, const Shape& shape, void* value);

/// Defines `Type::shape()` from the type's list. `name` is its name in Python and the docs. Further arguments are
/// GPUSPEC_COMPUTED members.
#define GPUSPEC_SHAPE(Type, LIST, name, description, ...)                                 \
    const Shape& Type::shape() {                                                          \
        using Owner = Type;                                                               \
        static const Shape shape = [](const Owner& sample) {                              \
            return shapes::object(name, description, {LIST(GPUSPEC_STORED) __VA_ARGS__}); \
        }(Owner{});                                                                       \
        return shape;                                                                     \
    }

/// A member that is an expression in `self`. Under the name of a stored member it is shown in that one's place, and
/// needs no description.
#define GPUSPEC_COMPUTED(name, description, ...) \
    shapes::computed<Owner>(#name, description, []([[maybe_unused]] const Owner& self) { return __VA_ARGS__; })

#define GPUSPEC_STORED(type, name, form, description, ...) \
    shapes::stored(#name, description, Form::form, shaped(sample.name), &sample),

namespace shapes {

Shape object(std::string_view name, std::string_view description, std::initializer_list<Member> members);
Member stored(std::string_view name, std::string_view description, Form form, Shaped sample, const void* owner);

template <class T>
const T& as(const void* data) {
    return *static_cast<const T*>(data);
}

template <class Owner, class Read>
Member computed(std::string_view name, std::string_view description, Read) {
    return {.name = name,
            .description = description,
            .shape = &shape_of<std::invoke_result_t<Read, const Owner&>>(),
            .compute = [](const void* owner, const Member::Use& use) { use(shaped(Read()(as<Owner>(owner)))); }};
}

/// A T that Value holds as a Held.
template <class T, class Held>
Shape value(FieldType type) {
    return {Shape::Kind::value,
            type,
            {},
            [](const void* data) { return Value(Held(as<T>(data))); },
            [](void* data, const Value& value) { *static_cast<T*>(data) = T(std::get<Held>(value)); }};
}

template <class T>
Shape of(const T*) {
    if constexpr (Named<T>)
        return {Shape::Kind::value, FieldType::text, spellings(T{}),
                [](const void* data) { return Value(std::string(to_string(as<T>(data)))); },
                [](void* data, const Value& value) {
                    *static_cast<T*>(data) = parse<T>(std::get<std::string>(value), "value");
                }};
    else if constexpr (std::is_same_v<T, bool>)
        return value<T, bool>(FieldType::boolean);
    else if constexpr (std::is_integral_v<T>)
        return value<T, std::int64_t>(FieldType::integer);
    else if constexpr (std::is_same_v<T, double>)
        return value<T, double>(FieldType::number);
    else
        return value<T, T>(std::is_same_v<T, std::string> ? FieldType::text : FieldType::capability);
}

/// A row of the architecture table, as its name.
Shape of(const Arch* const*);

template <class T>
Shape of(const std::optional<T>*) {
    using Whole = std::optional<T>;
    return {.kind = Shape::Kind::optional,
            .set = [](void* data, const Value&) { static_cast<Whole*>(data)->reset(); },
            .item = &shape_of<T>(),
            .size = [](const void* data) -> std::size_t { return as<Whole>(data).has_value(); },
            .at = [](const void* data, std::size_t) -> const void* { return &*as<Whole>(data); },
            .add = [](void* data, std::string_view) -> void* { return &static_cast<Whole*>(data)->emplace(); }};
}

template <class T>
Shape of(const std::vector<T>*) {
    using Whole = std::vector<T>;
    return {.kind = Shape::Kind::list,
            .item = &shape_of<T>(),
            .size = [](const void* data) { return as<Whole>(data).size(); },
            .at = [](const void* data, std::size_t i) -> const void* { return &as<Whole>(data)[i]; },
            .add = [](void* data, std::string_view) -> void* { return &static_cast<Whole*>(data)->emplace_back(); }};
}

template <class T>
Shape of(const ByName<T>*) {
    using Whole = ByName<T>;
    return {.kind = Shape::Kind::map,
            .item = &shape_of<T>(),
            .size = [](const void* data) { return as<Whole>(data).size(); },
            .at = [](const void* data, std::size_t i) -> const void* { return &as<Whole>(data)[i].second; },
            .key = [](const void* data, std::size_t i) -> std::string_view { return as<Whole>(data)[i].first; },
            .add = [](void* data, std::string_view key) -> void* {
                return &static_cast<Whole*>(data)->emplace_back(key, T()).second;
            }};
}

template <class T>
Shape of(const ByPeak<T>*) {
    using Whole = ByPeak<T>;
    return {.kind = Shape::Kind::map,
            .item = &shape_of<T>(),
            .size = [](const void*) { return peak_count; },
            .at = [](const void* data, std::size_t i) -> const void* { return &as<Whole>(data).values[i]; },
            .key = [](const void*, std::size_t i) { return Peak_spellings[i]; },
            .add = [](void* data, std::string_view key) -> void* {
                for (const Peak peak : all_peaks)
                    if (to_string(peak) == key) return &(*static_cast<Whole*>(data))[peak];
                return nullptr;
            }};
}

}  // namespace shapes

template <class T>
const Shape& shape_of() {
    if constexpr (requires { T::shape(); }) {
        return T::shape();
    } else {
        static const Shape shape = shapes::of(static_cast<const T*>(nullptr));
        return shape;
    }
}

}  // namespace gpuspec
