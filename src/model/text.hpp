#pragma once

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuspec::text {

std::string vformat(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, with fmt's machinery compiled once rather than in every file.
template <class... T>
std::string format(fmt::format_string<T...> pattern, T&&... arguments) {
#if FMT_VERSION < 100000  // no get() yet
    return text::vformat(pattern, fmt::make_format_args(arguments...));
#else
    return text::vformat(pattern.get(), fmt::make_format_args(arguments...));
#endif
}

template <class Range>
std::string join(const Range& parts, std::string_view separator) {
    std::string joined;
    std::string_view next;
    for (const auto& part : parts) {
        joined.append(next).append(part);
        next = separator;
    }
    return joined;
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }
constexpr bool is_hex(char c) { return is_digit(c) || (lower(c) >= 'a' && lower(c) <= 'f'); }

/// Whether each byte is among `members`, for loops that test every byte of a text.
constexpr std::array<bool, 256> byte_set(std::string_view members) {
    std::array<bool, 256> set{};
    for (const unsigned char member : members) set[member] = true;
    return set;
}

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
/// Empty parts are kept; empty text has no parts.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The items of a list with commas, trimmed, without the empty ones.
std::vector<std::string> list_items(std::string_view list);
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

/// The whole text, trimmed, as a number. A leading `0x` makes an integer hexadecimal.
std::optional<std::int64_t> to_integer(std::string_view text, int base = 10);
/// Finite numbers only.
std::optional<double> to_number(std::string_view text);
/// The digits that the trimmed text starts with.
std::optional<std::int64_t> leading_integer(std::string_view text);

/// Control characters replaced, so that text from a driver or a file cannot steer a terminal.
std::string printable(std::string_view text);
/// Bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view text);
/// Printable, in quotes and cut to a sensible length, for messages.
std::string quoted(std::string_view text);

/// Up to three of `choices` that are a few edits away from `word`, nearest first.
std::vector<std::string_view> nearest(std::string_view word, const std::vector<std::string_view>& choices);

/// A copy that lasts as long as the process; equal texts share one.
std::string_view intern(std::string_view text);

}  // namespace gpuspec::text
