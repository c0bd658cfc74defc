#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace gpuspec {

/// A tree, for schemas and short messages. Answers go through JsonWriter.
using Json = nlohmann::ordered_json;

inline constexpr int max_json_depth = 32;
/// A parsed value takes some hundred bytes, however short its text.
inline constexpr int max_json_values = 3'000'000;

/// Throws an InputError that names `origin`, the line and the cause. Objects are nlohmann's sorted kind, which stays
/// fast whatever the number of keys.
nlohmann::json parse_json(std::string_view text, std::string_view origin);

/// The number as an integer, if it is one.
std::optional<std::int64_t> as_whole(double number);

/// Indented with a final newline, or on one line without. Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& json, bool indented = true);

}  // namespace gpuspec
