// A value that may be unknown, and that says where it came from.
//
//     const gpuspec::Device gpu = gpuspec::lookup("H100 SXM");
//     if (gpu.l2_bytes) std::cout << *gpu.l2_bytes << ", from " << gpu.l2_bytes.source().detail << '\n';
//     assert(!gpu.uuid && gpu.uuid.value_or("unknown") == "unknown");
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "gpuspec/names.hpp"

namespace gpuspec {

/// What gave a value. `architecture` is the table of arch.hpp, and `derived` a formula.
enum class SourceKind : unsigned char { driver, os, catalog, architecture, derived, measured, user };
GPUSPEC_SPELL(SourceKind, "driver", "os", "catalog", "architecture", "derived", "measured", "user")

/// Where a value came from.
struct Source {
    SourceKind kind = SourceKind::derived;  ///< What gave it.
    std::string_view detail;                ///< A call, file, citation or formula. Valid for the life of the process.
};

/// A value with its source. It reads like a std::optional. Comparisons look at the value alone.
template <class T>
class Fact {
public:
    /// As in std::optional.
    using value_type = T;

    /// An unknown value, or a known one with its source.
    constexpr Fact() = default;
    constexpr Fact(T value, Source source) : value_(std::move(value)), source_(source) {}

    /// Whether the value is known.
    constexpr bool has_value() const { return value_.has_value(); }
    constexpr explicit operator bool() const { return has_value(); }
    constexpr const T& operator*() const { return *value_; }
    constexpr const T* operator->() const { return &*value_; }
    /// The value; throws std::bad_optional_access if it is unknown.
    constexpr const T& value() const { return value_.value(); }
    /// The value, or `fallback` if it is unknown.
    constexpr T value_or(T fallback) const { return value_.value_or(std::move(fallback)); }
    /// The value without its source.
    constexpr const std::optional<T>& optional() const { return value_; }
    /// Where the value came from.
    constexpr Source source() const { return source_.unpacked(); }

    /// Makes the value known.
    constexpr void set(T value, Source source) {
        value_ = std::move(value);
        source_ = source;
    }
    /// As `set`, but makes the value in its place.
    template <class From>
    constexpr void emplace(const From& from, Source source) {
        value_.emplace(from);
        source_ = source;
    }
    /// Makes it unknown.
    constexpr void reset() {
        value_.reset();
        source_ = {};
    }

    constexpr bool operator==(const Fact& other) const { return value_ == other.value_; }
    constexpr bool operator==(const T& other) const { return value_ == other; }
    constexpr bool operator==(std::nullopt_t) const { return !value_; }

private:
    // A device has some 130 facts, so each word saved here is felt in every look-up. An empty one is all zeros,
    // so that a new device is cleared at one stroke.
    struct PackedSource {
        const char* detail = nullptr;
        std::size_t size_and_kind = 0;

        static constexpr auto usual = static_cast<std::size_t>(SourceKind::derived);

        constexpr PackedSource() = default;
        constexpr PackedSource(Source source)
            : detail(source.detail.data()),
              size_and_kind(source.detail.size() << 8 | (static_cast<std::size_t>(source.kind) ^ usual)) {}
        constexpr Source unpacked() const {
            return {static_cast<SourceKind>((size_and_kind & 0xff) ^ usual), {detail, size_and_kind >> 8}};
        }
    };

    std::optional<T> value_;
    PackedSource source_;
};

}  // namespace gpuspec
