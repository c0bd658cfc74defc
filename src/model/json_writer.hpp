// Lays out JSON as it is given, without building a tree first: a tree took most of the time of every large answer.
#pragma once

#include "model/shape.hpp"

namespace gpuspec {

class JsonWriter {
public:
    /// Indented with a final newline, or on one line without.
    explicit JsonWriter(bool indented = true) : indented_(indented) {}

    /// `members` calls `key` before each value.
    template <class Write>
    void object(Write members) {
        open('{');
        members();
        close('}');
    }

    template <class Write>
    void list(Write items) {
        open('[');
        items();
        close(']');
    }

    /// Makes room for that many more bytes, which spares a large answer the copies of growing.
    void expect(std::size_t bytes) { buffer_.reserve(size_ + bytes); }

    JsonWriter& key(std::string_view name);

    /// Bytes that are not UTF-8 become U+FFFD.
    void text(std::string_view words);
    void value(const Value& value, Form form = Form::plain);
    void value(Shaped value, Form form = Form::plain);
    /// Adds them to the open object.
    void members_of(Shaped owner);

    std::string finish();

private:
    /// What was written last.
    enum class Place : unsigned char { key, bracket, value };

    void open(char bracket);
    void close(char bracket);
    void put(std::string_view token);
    void start_value();
    void start_line();
    char* extend(std::size_t bytes);

    std::string buffer_;
    std::size_t size_ = 0, depth_ = 0;
    Place after_ = Place::key;
    bool indented_;
};

/// One object, whose members `write` adds to the writer that it is given.
template <class Write>
std::string json_object(Write write, bool indented = true) {
    JsonWriter json(indented);
    json.object([&] { write(json); });
    return json.finish();
}

}  // namespace gpuspec
