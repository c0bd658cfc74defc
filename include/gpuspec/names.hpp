// Enumerations with one spelling in every language.
//
//     assert(gpuspec::to_string(gpuspec::State::no_driver) == "no_driver");
//     assert(gpuspec::parse<gpuspec::Runtime>("CUDA", "runtime") == gpuspec::Runtime::cuda);
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace gpuspec {

/// The spellings of an enumeration, in its order. Each enumeration overloads `spellings` beside its definition.
using Spellings = std::span<const std::string_view>;

/// An enumeration that has spellings.
template <class Enum>
concept Named = requires(Enum value) { spellings(value); };

/// A value's spelling, as JSON, Python and the command have it.
template <Named Enum>
constexpr std::string_view to_string(Enum value) {
    return spellings(value)[static_cast<std::size_t>(value)];
}

/// The index of `text`, in any case. Throws an InputError that names `what` and lists the choices.
std::size_t parse_choice(std::string_view text, Spellings choices, std::string_view what);

/// The value that `text` spells. Throws as `parse_choice` does.
template <Named Enum>
Enum parse(std::string_view text, std::string_view what) {
    return static_cast<Enum>(parse_choice(text, spellings(Enum{}), what));
}

#define GPUSPEC_SPELL(Enum, ...)                                                             \
    inline constexpr auto Enum##_spellings = std::to_array<std::string_view>({__VA_ARGS__}); \
    constexpr Spellings spellings(Enum) { return Enum##_spellings; }

}  // namespace gpuspec
