#include "resolve/peaks.hpp"

#include <algorithm>

#include "model/facts.hpp"

namespace gpuspec {
namespace {

constexpr std::pair<Peak, Feature> feature_of_rate[] = {
    {Peak::fp64_matrix, Feature::fp64_mma},   {Peak::tf32_matrix, Feature::tf32_mma},
    {Peak::fp16_matrix, Feature::fp16_mma},   {Peak::bf16_matrix, Feature::bf16_mma},
    {Peak::fp8_matrix, Feature::fp8_mma},     {Peak::int8_matrix, Feature::int8_mma},
    {Peak::int8_matrix, Feature::int4_mma},   {Peak::fp4_matrix, Feature::fp4_mma},
    {Peak::fp16_matrix, Feature::sparse_mma},
};

// Hopper and its like rate matrix peaks at a lower clock that no driver reports, and that differs by product.
bool rates_matrix_clock_apart(const Arch& arch, const db::Catalog& catalog) {
    return std::ranges::any_of(catalog.products, [&](const db::Product& product) {
        return product.matrix_clock_mhz > 0 && product.matrix_clock_mhz < 0.97 * product.clock_mhz &&
               product.arch() == &arch;
    });
}

// A stored peak holds at the product's units and clock, and scales with the device's.
double scaled(double peak, double actual, double rated) {
    if (peak <= 0 || rated == 0) return peak;
    return actual > 0 ? peak * actual / rated : db::unknown;
}

// False if the device surely has no sparse rates.
bool add_features(Device& device, const Arch& arch, const db::RateClass& rates, std::string_view rates_source) {
    Features features = arch.features;
#pragma GCC unroll 16
    for (const auto& [peak, feature] : feature_of_rate)
        features.bits &= ~(unsigned{rates.per_clock[peak] == 0} << static_cast<int>(feature));
    device.features.set(features,
                        features == arch.features ? device.family.source() : Source{SourceKind::catalog, rates_source});
    return features.has(Feature::sparse_mma) || arch.unknown_features.has(Feature::sparse_mma);
}

[[gnu::noinline]] void apply_rates(Device& device, const db::RateClass& rates, const Arch* arch,
                                   const db::Product* product, const db::Catalog& catalog) {
    const std::string_view rates_source =
        rates.source.size > 0
            ? catalog.lasting(rates.source)
            : "compute_units x operations per clock x clock, at the rate of every listed chip of the architecture";
    const double units = device.compute_units.value_or(0), clock = device.clock_mhz.value_or(0);
    const bool clock_is_given = device.clock_mhz && device.clock_mhz.source().kind == SourceKind::user;
    const bool matrix_clock_unknown = !product && !clock_is_given && rates_matrix_clock_apart(*arch, catalog);
    const double matrix_clock = matrix_clock_unknown ? 0 : device.matrix_clock_mhz.value_or(static_cast<int>(clock));
    const bool may_be_sparse = !arch || add_features(device, *arch, rates, rates_source);

    const auto is_stored = [&](Peak peak) { return product && product->peaks[peak] > db::unknown; };
    const auto take_stored = [&](Peak peak) {
        const double value =
            scaled(scaled(product->peaks[peak] * 1e12, units, product->compute_units), clock, product->clock_mhz);
        const bool share_is_known = device.kind != Kind::partition || product->compute_units > 0;
        const bool clock_is_known = !clock_is_given || product->clock_mhz > 0;
        device.peak_flops[peak] =
            value >= 0 && share_is_known && clock_is_known ? Fact(value, device.product.source()) : Fact<double>();
    };

    // This loop is a tenth of a look-up, so what does not depend on the peak is made first.
    const Source derived{SourceKind::derived, rates_source};
    const Fact<double> no_sparse_rate(0, device.features.source());
#pragma GCC unroll 32
    for (const Peak peak : unit_peaks) {
        double value = db::formula(rates.per_clock[peak], units, is_narrow_matrix(peak) ? matrix_clock : clock);
        if (value >= 0) device.peak_flops[peak].set(value, derived);
        if (is_stored(peak)) [[unlikely]]
            take_stored(peak);
        if (!is_narrow_matrix(peak)) continue;
        value = device.peak_flops[peak].value_or(db::unknown);
        if (value == 0 || !may_be_sparse)
            device.sparse_peak_flops[peak] = no_sparse_rate;
        else if (value > 0 && rates.sparse[peak])
            device.sparse_peak_flops[peak].set(2 * value, {SourceKind::derived, "twice the dense peak"});
    }
    settle_type_peaks(device);
#pragma GCC unroll 32
    for (const Peak peak : type_peaks)
        if (is_stored(peak)) [[unlikely]]
            take_stored(peak);
}

}  // namespace

void derive_peaks(Device& device, const Arch* arch, const db::Product* product, const db::Catalog& catalog) {
    if (product && product->rates >= 0)
        return apply_rates(device, catalog.rates[product->rates], arch, product, catalog);
    apply_rates(device, product ? db::rates_of(catalog, *product) : db::common_rates(catalog, *arch), arch, product,
                catalog);
}

[[gnu::flatten]] void derive_peak_ranges(Device& device, const Arch* arch, const db::Product& product,
                                         const db::Catalog& catalog) {
    const auto top_clock = device.clock_mhz, top_matrix_clock = device.matrix_clock_mhz;
    const int lowest = static_cast<int>(product.lowest_clock_mhz);
    device.clock_mhz.set(lowest, top_clock.source());
    if (top_matrix_clock.optional() > lowest) device.matrix_clock_mhz = device.clock_mhz;
    derive_peaks(device, arch, &product, catalog);
    const Peaks dense = device.peak_flops, sparse = device.sparse_peak_flops;
    device.clock_mhz = top_clock;
    device.matrix_clock_mhz = top_matrix_clock;
    derive_peaks(device, arch, &product, catalog);

    // A laptop GPU is rated "up to" the top of its range. An integrated GPU's range spans processors that each have
    // their own rating, so it keeps no single value.
    const auto add = [&](std::string_view name, const Fact<double>& low, Fact<double>& high) {
        if (!low || !high || *low == *high) return;
        device.ranges.push_back({name, *low, *high});
        if (product.integrated) high.reset();
    };
    for (const Peak peak : all_peaks) add(to_string(peak), dense[peak], device.peak_flops[peak]);
    for (const Peak peak : all_peaks) add(sparse_names[peak], sparse[peak], device.sparse_peak_flops[peak]);
    if (product.integrated) device.clock_mhz.reset();
}

}  // namespace gpuspec
