#include "resolve/describe.hpp"

#include <algorithm>
#include <cmath>

#include "model/brand.hpp"
#include "model/facts.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "resolve/peaks.hpp"
#include "resolve/ranges.hpp"

namespace gpuspec {
namespace {

constexpr Source from_table{SourceKind::architecture, "gpuspec/arch.hpp"};
constexpr Source from_name{SourceKind::derived, "the name"};
constexpr Source from_matching{SourceKind::derived, "the PCI id, units, memory and name, against the catalog"};

// Reads what the name says beyond the product, and gathers all that can tell products apart.
db::Evidence take_evidence(Device& device) {
    db::Evidence evidence(device.name ? *device.name : std::string_view());
    const db::Name& name = evidence.name;
    if (!name.vendor.empty() && !device.vendor) device.vendor.emplace(name.vendor, from_name);
    const Brand* brand = name.pci_device != 0 || device.pci_id ? brand_of(device) : nullptr;
    if (name.pci_device != 0 && brand) fill(device.pci_id, pci_id_text(brand->pci_id, name.pci_device), from_name);
    if (name.is_mig || name.is_virtual) {
        if (name.is_virtual || device.kind != Kind::partition)
            device.kind.set(name.is_virtual ? Kind::virtual_gpu : Kind::partition, from_name);
        if (name.profile_gb > 0) fill(device.memory_nominal_bytes, name.profile_gb * gib, from_name);
    }
    if (device.pci_id && brand && std::ranges::count(brand->time_sliced_ids, *device.pci_id) > 0)
        device.kind.set(Kind::virtual_gpu, {SourceKind::derived, "the PCI id of a virtual function"});

    if (device.vendor) evidence.vendor = *device.vendor;
    if (device.pci_id) evidence.pci_id = parse_pci_id(*device.pci_id);
    if (evidence.pci_id && device.pci_revision)
        evidence.pci_id->revision = static_cast<int>(text::to_integer(*device.pci_revision, 16).value_or(-1));
    if (const auto subsystem =
            evidence.pci_id && device.pci_subsystem ? parse_pci_id(*device.pci_subsystem) : std::nullopt)
        evidence.pci_id->subsystem_device = subsystem->device;
    evidence.arch = arch_of(device);
    evidence.units = device.compute_units.value_or(0);
    evidence.memory_gib = static_cast<double>(device.memory_bytes.value_or(0)) / gib;
    evidence.is_part = is_part(device);
    if (evidence.is_part) return evidence;
    const bool size_is_typed = device.memory_bytes && device.memory_bytes.source().kind == SourceKind::user;
    evidence.nominal_gib = device.memory_nominal_bytes ? static_cast<double>(*device.memory_nominal_bytes) / gib
                           : size_is_typed             ? evidence.memory_gib
                                                       : name.key.memory_gb;
    evidence.memory_clock_mhz = device.memory_clock_mhz.value_or(0);
    evidence.bandwidth_gb_per_s = device.bandwidth_bytes_per_s.value_or(0) / 1e9;
    return evidence;
}

// A size in the name is the device's where the catalog has none, or a smaller one.
void take_named_memory(Device& device, db::Evidence& evidence, const db::Products& products) {
    const int gb = evidence.name.key.memory_gb;
    const auto has_less = [&](const db::Product* product) {
        return 1.1 * product->memory_gib * product->devices_per_board < gb;
    };
    if (gb == 0 || device.memory_bytes || evidence.is_part || products.empty() ||
        !std::ranges::all_of(products, has_less))
        return;
    device.memory_bytes.set(gb * gib, {SourceKind::user, "the name"});
    evidence.memory_gib = gb;
}

Names misfits_of(const Device& device, const db::Evidence& evidence, const db::Fit& fit) {
    Names misfits;
    if (fit.overrules_name) misfits.push_back(text::format("the name {}", text::quoted(evidence.text)));
    const auto fits = [&](const db::Product* product) { return db::fits_memory(*product, evidence); };
    if (device.memory_bytes && std::ranges::none_of(fit.products, fits))
        misfits.push_back(bytes_text(static_cast<double>(device.memory_nominal_bytes.value_or(*device.memory_bytes))) +
                          " of memory");
    return misfits;
}

void add_arch(Device& device, const Arch& arch, Source source) {
    if (!device.arch) device.arch.emplace(arch.name, source);
    if (!device.vendor) device.vendor.emplace(arch.vendor, from_table);
    device.family.emplace(arch.family, from_table);
    if (arch.major > 0) fill(device.compute_capability, {arch.major, arch.minor}, from_table);
#define GPUSPEC_LIMIT(type, name, unit, description) \
    if (arch.name > 0) fill(device.name, arch.name, from_table);
    GPUSPEC_LIMIT_FIELDS(GPUSPEC_LIMIT)
#undef GPUSPEC_LIMIT
}

// What follows for any device, whatever the catalog knew.
void finish(Device& device) {
    if (device.kind == Kind::virtual_gpu) {
        device.peak_flops = device.sparse_peak_flops = {};
        device.bandwidth_bytes_per_s.reset();
        device.ranges.clear();
        give_reason(device, Reason::unknown_share,
                    "it shares its GPU's time, so its peaks and bandwidth are not certain",
                    "A look-up of the product's name gives the whole product's figures.", device.kind.source());
    }
    if (!device.name) device.name = device.product;
    if (!device.memory_bytes) device.memory_bytes = device.memory_nominal_bytes;
    if (!device.clock_mhz && device.match != Match::ambiguous) device.clock_mhz = device.board_clock_mhz;
    if (device.kind == Kind::integrated || device.kind == Kind::discrete)
        fill(device.unified_memory, device.kind == Kind::integrated, device.kind.source());
    if (const auto& capability = device.compute_capability)
        device.sm_version.set(capability->major * 10 + capability->minor, capability.source());
}

template <class T>
void take(Fact<T>& fact, double value, Source source) {
    if (value > 0) fact.set(static_cast<T>(std::llrint(value)), source);
}

// The device's part of the product's memory, bandwidth and L2; 0 if that is unknown.
double memory_share(const Device& device, const db::Product& product) {
    if (device.kind == Kind::virtual_gpu) return 0;
    if (device.kind == Kind::partition && product.arch() &&
        !brand_called(product.arch()->vendor)->memory_follows_units) {
        const auto bytes = static_cast<double>(device.memory_nominal_bytes.value_or(device.memory_bytes.value_or(0)));
        const double slices = std::max(product.mig_memory_slices, 1.0);
        if (product.memory_gib == 0) return 0;
        return std::min(std::round(bytes / gib / product.memory_gib * slices) / slices, 1.0);
    }
    if (device.compute_units && product.compute_units > 0) return *device.compute_units / product.compute_units;
    return device.kind == Kind::partition ? 0 : 1;
}

void add_memory(Device& device, const db::Product& product, Source source) {
    const double share = memory_share(device, product);
    const Source share_source =
        share == 1 ? source : Source{SourceKind::derived, "this device's share of the product's figure"};
    if (!device.memory_nominal_bytes) take(device.memory_nominal_bytes, share * product.memory_gib * gib, share_source);
    if (!device.l2_bytes) take(device.l2_bytes, share * product.l2_mib * mib, share_source);
    // Drivers misreport bus widths. On the right bus, though, another memory clock means that this board has other
    // chips.
    const double rated = share * product.bandwidth_gb_per_s * 1e9;
    const bool has_other_memory = device.bandwidth_bytes_per_s &&
                                  device.memory_bus_bits == static_cast<int>(product.memory_bus_bits) &&
                                  std::abs(*device.bandwidth_bytes_per_s - rated) > 0.05 * rated;
    if (!has_other_memory) take(device.bandwidth_bytes_per_s, rated, share_source);
    take(device.memory_bus_bits, product.memory_bus_bits * std::max(share, 1.0), source);
}

void add_memory_options(Device& device, const db::Product& product, Source source) {
    const std::span sizes(product.memory_options_gib.begin(), std::ranges::find(product.memory_options_gib, 0));
    if (sizes.empty()) return;
    Names options;
    options.reserve(sizes.size());
    for (const int size : sizes) options.emplace_back(std::to_string(size)) += "GiB";
    device.memory_options.set(std::move(options), source);
    if (device.memory_bytes || device.memory_nominal_bytes) return;
    if (sizes.size() == 1) return device.memory_nominal_bytes.set(sizes[0] * gib, source);
    const auto least = static_cast<double>(sizes.front() * gib), most = static_cast<double>(sizes.back() * gib);
    device.ranges.insert(device.ranges.end(), {{"memory_bytes", least, most}, {"memory_nominal_bytes", least, most}});
}

// A partition has its board's links, as it has its board's power.
void add_links(Device& device, const db::Product& product, const db::Catalog& catalog, double dies) {
    const db::RatedLinks& links = product.links;
    if (links.type.size == 0) return;
    const Source source{device.product.source().kind, catalog.lasting(links.source)};
    const bool has_none = catalog[links.type] == db::no_links;
    device.link_type.emplace(catalog[links.type], source);
    if (!has_none) device.link_needs_bridge.set(links.bridge, source);
    if (has_none || links.count > 0) device.link_count.set(static_cast<int>(links.count * dies), source);
    if (has_none || links.gb_per_s > 0) device.link_bandwidth_bytes_per_s.set(links.gb_per_s * dies * 1e9, source);
    if (has_none || (links.peer_gb_per_s > 0 && dies == 1))
        device.link_peer_bandwidth_bytes_per_s.set(links.peer_gb_per_s * 1e9, source);
}

// True if the clock is known only as the product's range; the device then has its top.
bool add_clocks(Device& device, const db::Product& product, Source source) {
    // Far below the bottom of the range, a driver's figure is an idle clock and no rating.
    if (!device.clock_mhz && product.lowest_clock_mhz > 0 &&
        device.board_clock_mhz.value_or(0) > 0.5 * product.lowest_clock_mhz)
        device.clock_mhz = device.board_clock_mhz;
    const bool has_range =
        !device.clock_mhz && product.lowest_clock_mhz > 0 && product.lowest_clock_mhz < 0.97 * product.clock_mhz;
    if (!device.clock_mhz) take(device.clock_mhz, product.clock_mhz, source);
    if (!device.clock_mhz) device.clock_mhz = device.board_clock_mhz;
    // A clock below the rated one slows the matrix units too.
    const double clock = device.clock_mhz.value_or(0);
    take(device.matrix_clock_mhz,
         clock < product.clock_mhz ? std::min(product.matrix_clock_mhz, clock) : product.matrix_clock_mhz, source);
    return has_range;
}

void add_clock_range(Device& device, const db::Product& product, Source source) {
    device.ranges.reserve(usual_ranges);
    device.ranges.push_back({"clock_mhz", product.lowest_clock_mhz, product.clock_mhz});
    std::string range;
    range.reserve(80);
    range.append("its clock is ").append(std::to_string(std::lrint(product.lowest_clock_mhz))).append(" to ");
    range.append(std::to_string(std::lrint(product.clock_mhz))).append(" MHz, by the ");
    range.append(product.integrated ? "processor" : "laptop, and the peaks are at the top");
    if (device.state == State::asleep) device.reason.set(text::format("{}; {}", *device.reason, range), source);
    give_reason(device, Reason::clock_range, std::move(range), "Give the clock in a look-up.", source);
}

// What a product that is known by its figures alone says of them. They hold for a whole device at the rated clock.
void add_caveats(Device& device, const db::Product& product, const db::Catalog& catalog, Source source) {
    if (product.scope.size > 0) device.scope.set(std::string(catalog[product.scope]), source);
    if (product.no_peak_reason.size > 0)
        give_reason(device, Reason::no_rating, std::string(catalog[product.no_peak_reason]),
                    "Give an analysis a peak of your own, or add one in a catalog file.", source);
    if (device.kind == Kind::partition || device.clock_mhz.source().kind == SourceKind::user || !device.ranges.empty())
        return;
    for (const db::Dispute& dispute : catalog.disputes) {
        if (&catalog.products[dispute.product] != &product) continue;
        const double unit = dispute.peak ? 1e12 : 1e9;
        device.ranges.push_back({dispute.peak ? to_string(*dispute.peak) : "bandwidth_bytes_per_s", dispute.low * unit,
                                 dispute.high * unit});
    }
}

void describe_unlisted(Device& device, const Arch* arch, const db::Catalog& catalog) {
    device.match.set(arch ? Match::derived : Match::none, from_matching);
    device.candidates.set({}, from_matching);
    if (!arch) return;
    add_arch(device, *arch, {SourceKind::catalog, "the products with this id or name"});
    if (!device.clock_mhz) device.clock_mhz = device.board_clock_mhz;
    derive_peaks(device, arch, nullptr, catalog);
    const std::string_view throttled = brand_called(arch->vendor)->throttled_word;
    if (!throttled.empty() && text::contains(text::lower(device.name.value_or("")), throttled))
        device.peak_flops = device.sparse_peak_flops = {};
}

void add_product(Device& device, const db::Product& product, const db::Catalog& catalog) {
    const Source source{product.from_user ? SourceKind::user : SourceKind::catalog, catalog.lasting(product.source)};
    device.product.emplace(catalog[product.name], source);
    device.match.set(Match::exact, from_matching);

    // Users copy the architecture from tools that an override fools; the kernel and NVML tell the silicon's.
    if (!arch_of(device) || device.arch.source().kind == SourceKind::user) device.arch.reset();
    const Arch* arch = device.arch ? arch_of(device) : product.arch();
    if (arch) add_arch(device, *arch, source);
    if (!device.vendor && product.vendor.size > 0) device.vendor.set(std::string(catalog[product.vendor]), source);

    const int units = device.compute_units.value_or(0);
    if (units > 0 && units < product.compute_units && !is_part(device)) {
        device.kind.set(Kind::partition, {SourceKind::derived, "a fraction of the product's compute units"});
        device.memory_free_bytes.reset();  // it was the whole board's
    }
    if (units == 0 && arch && has_partition_modes(*arch) && device.memory_bytes &&
        *device.memory_bytes < 0.6 * product.memory_gib * gib)
        device.kind.set(Kind::partition, {SourceKind::derived, "a fraction of the product's memory"});
    fill(device.kind,
         product.integrated    ? Kind::integrated
         : product.accelerator ? Kind::accelerator
                               : Kind::discrete,
         source);
    fill(device.unified_memory, product.integrated, source);
    const bool is_whole_board = product.compute_units > 0 && units > product.compute_units;
    take(device.devices_per_board, is_whole_board ? 1 : product.devices_per_board, source);
    if (units == 0 && !is_part(device)) take(device.compute_units, product.compute_units, source);
    take(device.power_w, product.power_w, source);
    add_links(device, product, catalog, is_whole_board ? product.devices_per_board : 1);
    if (product.memory_type.size > 0) device.memory_type.emplace(catalog[product.memory_type], source);

    // The ranges are added in the order of the fields.
    const bool has_clock_range = add_clocks(device, product, source);
    if (has_clock_range) add_clock_range(device, product, source);
    add_memory(device, product, source);
    add_memory_options(device, product, source);
    if (has_clock_range)
        derive_peak_ranges(device, arch, product, catalog);
    else
        derive_peaks(device, arch, &product, catalog);
    if (!product.arch()) add_caveats(device, product, catalog, source);
    finish(device);
}

void describe_as_any(Device& device, const db::Products& products, const db::Catalog& catalog) {
    std::vector<Device> descriptions(products.size(), device);
    for (std::size_t i = 0; i < products.size(); ++i) add_product(descriptions[i], *products[i], catalog);
    take_agreed(device, descriptions);
    device.match.set(Match::ambiguous, from_matching);
    Names names;
    names.reserve(products.size());
    for (const db::Product* product : products) names.emplace_back(catalog[product->name]);
    device.candidates.set(std::move(names), from_matching);
}

}  // namespace

void describe_as(Device& device, const db::Product& product, const db::Catalog& catalog) {
    add_product(device, product, catalog);
    device.candidates.set(Names(1, *device.product), from_matching);
}

db::Products describe(Device& device, const db::Catalog& catalog, const db::Hints& hints) {
    db::Evidence evidence = take_evidence(device);
    if (hints.nominal_gib > 0) evidence.nominal_gib = hints.nominal_gib;
    evidence.code_name = hints.code_name;
    // A name cannot stand for a listed product on an architecture that the table lacks; a PCI id still can.
    const bool is_foreign = device.arch && !evidence.arch && !evidence.pci_id;
    db::Fit fit = is_foreign ? db::Fit() : db::identify(catalog, evidence);
    if (fit.products.empty()) {
        describe_unlisted(device, device.arch ? evidence.arch : fit.arch, catalog);
        finish(device);
        return {};
    }

    take_named_memory(device, evidence, fit.products);
    if (Names misfits = misfits_of(device, evidence, fit); !misfits.empty())
        device.misfits.set(std::move(misfits), from_matching);
    if (fit.products.size() == 1) {
        describe_as(device, *fit.products[0], catalog);
    } else {
        describe_as_any(device, fit.products, catalog);
        finish(device);
    }
    return std::move(fit.products);
}

bool may_be_partitioned(const Device& device, const db::Products& products) {
    const Arch* arch = arch_of(device);
    return (arch && has_partition_modes(*arch)) ||
           std::ranges::any_of(products, [](const db::Product* product) { return product->mig_memory_slices > 0; });
}

}  // namespace gpuspec
