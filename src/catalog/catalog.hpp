// The catalog as flat tables. They hold no pointers, so the built-in one is read-only data that costs start-up nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "gpuspec/arch.hpp"
#include "gpuspec/peak.hpp"
#include "model/ids.hpp"

namespace gpuspec::db {

/// A stretch of Catalog::strings.
struct Text {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
};

/// In rates and peaks, where 0 means that the hardware lacks the type.
inline constexpr double unknown = -1;

constexpr ByPeak<double> all_unknown() {
    ByPeak<double> values;
    values.values.fill(unknown);
    return values;
}

struct RateClass {
    Text name;
    Text source;
    ByPeak<double> per_clock = all_unknown();
    ByPeak<bool> sparse;
};

// clang-format off
#define GPUSPEC_FIGURES(X) \
    X(devices_per_board) X(compute_units) X(clock_mhz) X(lowest_clock_mhz) X(matrix_clock_mhz) X(memory_bus_bits) \
    X(mig_memory_slices) X(power_w) X(memory_gib) X(memory_gbps) X(bandwidth_gb_per_s) X(l2_mib)
// clang-format on

/// A product's own links to its peers. The rates are in 10^9 bytes a second and one direction; 0 is unknown.
struct RatedLinks {
    Text type;  ///< Empty for unknown.
    Text source;
    double count = 0, gb_per_s = 0, peer_gb_per_s = 0;
    bool bridge = false;
};
inline constexpr std::string_view no_links = "none";

struct Product {
    Text name;
    Text source;
    Text memory_type;
    Text vendor;
    Text scope;
    Text no_peak_reason;
    int arch_index = -1;  ///< -1 for a product that is known by its figures alone.
    int rates = -1;       ///< An index into Catalog::rates.
    bool integrated = false;
    bool accelerator = false;
    bool from_user = false;
    bool rare = false;                        ///< It counts among the candidates only where something points to it.
    ByPeak<double> peaks = all_unknown();     ///< In 10^12 a second; these replace the formula.
    std::array<int, 8> memory_options_gib{};  ///< The smallest first, then zeros.
    RatedLinks links = {};
    // 0 is unknown.
#define GPUSPEC_FIGURE(name) double name = 0;
    GPUSPEC_FIGURES(GPUSPEC_FIGURE)
#undef GPUSPEC_FIGURE

    const Arch* arch() const { return arch_index < 0 ? nullptr : &archs[arch_index]; }
};

/// A figure on which the vendor's own documents disagree, in the units of `Product`.
struct Dispute {
    int product = 0;
    std::optional<Peak> peak;  ///< Nothing for the bandwidth.
    double low = 0;
    double high = 0;
};

/// A name reduced to what counts. The three numbers are 0 where the name has none.
struct NameKey {
    std::uint64_t words = 0;
    int memory_gb = 0;
    int sxm = 0;
    int cores = 0;

    auto operator<=>(const NameKey&) const = default;
};

/// `shortened` is without the leading Quadro, RTX, GTX, RX or Pro.
enum class NameForm : unsigned char { own, alias, shortened };

struct NameEntry {
    NameKey key;
    int product = 0;
    NameForm form = NameForm::own;
    Text text;
    bool from_user = false;
};

struct PciEntry {
    PciId id;
    int product = 0;
    bool from_user = false;

    std::uint32_t number() const { return std::uint32_t{id.vendor} << 16 | id.device; }
};

struct ClassOfArch {
    int arch_index = 0;
    int rates = 0;
};

struct Catalog {
    std::span<const Product> products;
    std::span<const RateClass> rates;
    std::span<const ClassOfArch> classes;
    std::span<const NameEntry> names;   ///< Sorted by `key.words`.
    std::span<const PciEntry> pci_ids;  ///< Sorted by `number()`.
    std::span<const Dispute> disputes;
    std::string_view strings;

    std::string_view operator[](Text text) const { return strings.substr(text.offset, text.size); }

    /// The same, valid for the life of the process even if the catalog is a user's.
    std::string_view lasting(Text text) const;
};

const Catalog& built_in();

/// The built-in catalog with a user's file over it. An empty path means GPUSPEC_CATALOG, and without that, no file.
std::shared_ptr<const Catalog> open(const std::string& path);

/// The rates on which all classes of an architecture agree.
RateClass common_rates(const Catalog& catalog, const Arch& arch);

RateClass rates_of(const Catalog& catalog, const Product& product);

/// The product's dense peaks.
Peaks rated_peaks(const Product& product, const RateClass& rates);

/// Operations a second by the formula, or `unknown`.
constexpr double formula(double per_clock, double units, double clock_mhz) {
    if (per_clock <= 0) return per_clock;
    return units > 0 && clock_mhz > 0 ? per_clock * units * clock_mhz * 1e6 : unknown;
}

}  // namespace gpuspec::db
