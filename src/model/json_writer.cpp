#include "model/json_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "model/json.hpp"

namespace gpuspec {
namespace {

bool is_empty(Shaped value) {
    const Shape& shape = *value.shape;
    if (shape.kind == Shape::Kind::object) return shape.members.empty();
    return shape.size(value.data) == 0;
}

bool needs_escape(std::string_view words) {
    static constexpr auto is_special = [] {
        std::array<bool, 256> table{};
        for (int c = 0; c < 256; ++c) table[c] = c < ' ' || c > '~' || c == '"' || c == '\\';
        return table;
    }();
    bool found = false;
#pragma GCC unroll 4
    for (const unsigned char c : words) found |= is_special[c];
    return found;
}

}  // namespace

char* JsonWriter::extend(std::size_t bytes) {
    // The buffer grows in small steps within its capacity, since memory costs nothing until it is touched.
    if (size_ + bytes > buffer_.size()) [[unlikely]]
        buffer_.resize(size_ + bytes + std::min<std::size_t>(size_, 4096));
    return buffer_.data() + std::exchange(size_, size_ + bytes);
}

void JsonWriter::start_line() {
    if (!indented_) return;
    char* line = extend(1 + 2 * depth_);
    *line = '\n';
    std::fill_n(line + 1, 2 * depth_, ' ');
}

void JsonWriter::start_value() {
    if (after_ == Place::value) *extend(1) = ',';
    if (std::exchange(after_, Place::value) != Place::key) start_line();
}

void JsonWriter::put(std::string_view token) {
    start_value();
    std::ranges::copy(token, extend(token.size()));
}

void JsonWriter::open(char bracket) {
    put({&bracket, 1});
    ++depth_;
    after_ = Place::bracket;
}

void JsonWriter::close(char bracket) {
    --depth_;
    if (std::exchange(after_, Place::value) == Place::value) start_line();
    *extend(1) = bracket;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    text(name);
    *extend(1) = ':';
    if (indented_) *extend(1) = ' ';
    after_ = Place::key;
    return *this;
}

void JsonWriter::text(std::string_view words) {
    if (needs_escape(words)) return put(dump(words, false));
    start_value();
    char* quoted = extend(words.size() + 2);
    *quoted = '"';
    *std::ranges::copy(words, quoted + 1).out = '"';
}

void JsonWriter::value(const Value& value, Form form) {
    char digits[32];
    if (const auto* words = std::get_if<std::string>(&value); words && (form != Form::or_null || !words->empty()))
        return text(*words);
    if (const auto* flag = std::get_if<bool>(&value)) return put(*flag ? "true" : "false");
    if (const auto* integer = std::get_if<std::int64_t>(&value))
        return put({digits, std::to_chars(digits, std::end(digits), *integer).ptr});
    if (const auto* number = std::get_if<double>(&value); number && std::isfinite(*number)) {
        if (const auto whole = form == Form::whole ? as_whole(*number) : std::nullopt) return this->value(*whole);
        return put({digits, nlohmann::detail::to_chars(digits, std::end(digits), *number)});
    }
    if (const auto* names = std::get_if<Names>(&value)) return this->value(shaped(*names), form);
    if (const auto* capability = std::get_if<ComputeCapability>(&value))
        return this->value(shaped(std::vector{capability->major, capability->minor}));
    put("null");
}

void JsonWriter::value(Shaped value, Form form) {
    const Shape& shape = *value.shape;
    if (shape.kind == Shape::Kind::value) return this->value(shape.get(value.data), form);
    if ((form == Form::or_null || shape.kind == Shape::Kind::optional) && is_empty(value)) return put("null");
    if (shape.kind == Shape::Kind::object) return object([&] { members_of(value); });

    const auto item = [&](std::size_t i) { return Shaped{shape.item, shape.at(value.data, i)}; };
    if (shape.kind == Shape::Kind::optional) return this->value(item(0), form);
    const bool is_map = shape.kind == Shape::Kind::map;
    open(is_map ? '{' : '[');
    for (std::size_t i = 0, size = shape.size(value.data); i < size; ++i) {
        if (is_map) key(shape.key(value.data, i));
        this->value(item(i));
    }
    close(is_map ? '}' : ']');
}

void JsonWriter::members_of(Shaped owner) {
    for (const Member& member : owner.shape->members)
        member.visit(owner.data, [&](Shaped value) { key(member.name).value(value, member.form); });
}

std::string JsonWriter::finish() {
    start_line();
    buffer_.resize(size_);
    return std::move(buffer_);
}

std::string json_text(const Value& value) {
    JsonWriter json;
    json.value(value);
    return json.finish();
}

std::string json_text(Shaped value, bool indented) {
    JsonWriter json(indented);
    json.value(value);
    return json.finish();
}

std::string json_text(std::initializer_list<std::pair<std::string_view, Shaped>> members, bool indented) {
    const auto write = [&](JsonWriter& json) {
        for (const auto& [name, value] : members) name.empty() ? json.members_of(value) : json.key(name).value(value);
    };
    return json_object(write, indented);
}

}  // namespace gpuspec
