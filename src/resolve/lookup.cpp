#include <map>

#include "catalog/pasted.hpp"
#include "gpuspec/gpuspec.hpp"
#include "model/brand.hpp"
#include "model/claim.hpp"
#include "model/text.hpp"
#include "resolve/describe.hpp"

namespace gpuspec {
namespace {

constexpr Source given{SourceKind::user, "the query"};

template <class T>
void take_positive(Fact<T>& fact, const std::optional<T>& value, std::string_view what) {
    if (!value) return;
    if (*value <= 0) throw InputError(text::format("{} must be above 0, not {}", what, *value));
    fact.set(*value, given);
}

void take_pci_id(Device& device, const PciId& id) {
    set_pci_id(device, id.vendor, id.device, given);
    if (id.revision >= 0) device.pci_revision.set(text::format("{:02x}", id.revision), given);
    if (id.subsystem_device >= 0) device.pci_subsystem.set(pci_id_text(id.vendor, id.subsystem_device), given);
}

void take_arch(Device& device, std::string_view text) {
    const Arch* arch = find_arch(text.data(), text.size());
    device.arch.set(arch ? arch->name : std::string(text), given);
    if (arch) fill(device.vendor, arch->vendor, given);
}

void take_line(Device& device, const db::Line& line) {
    if (!line.name.empty()) device.name.emplace(line.name, given);
    if (!line.vendor.empty()) device.vendor.set(std::string(line.vendor), given);
    if (line.pci_id) take_pci_id(device, *line.pci_id);
    if (!line.arch.empty()) take_arch(device, line.arch);
    if (line.units > 0) device.compute_units.set(line.units, given);
}

// Where a unit is a WGP of two CUs, HIP has counted either, so only the catalog can tell which a count is.
std::optional<int> units_meant(Query query) {
    const auto count = std::exchange(query.units, std::nullopt);
    if (!(count > 0)) return count;
    const Device uncounted = lookup(query);
    const Arch* arch = arch_of(uncounted);
    if (!arch || !std::string_view(arch->family).starts_with("RDNA")) return count;
    const auto listed = uncounted.range("compute_units");
    const auto is_listed = [&](double units) { return listed && units >= listed->low && units <= listed->high; };
    if (is_listed(*count) == is_listed(2.0 * *count)) return {};
    return is_listed(*count) ? *count : 2 * *count;
}

int devices_in(const db::Line& line, const Device& device) {
    const Brand* brand = brand_of(device);
    return line.is_pci_function && brand && brand->has_a_function_per_chip ? device.devices_per_board.value_or(1)
                                                                           : line.count;
}

Device look_up(std::string_view name, const Query& query) {
    if (name.size() > db::max_name_bytes)
        throw InputError(text::format("a name has at most {} bytes", db::max_name_bytes));
    Device device{};
    const auto catalog = db::open(query.catalog);
    const db::Line line = db::read_line(name, *catalog);
    take_line(device, line);
    if (!query.pci_id.empty()) {
        const auto id = parse_pci_id(query.pci_id);
        if (!id) throw InputError(text::format("{} is not a PCI id such as 10de:2330", text::quoted(query.pci_id)));
        take_pci_id(device, *id);
    }
    if (!query.arch.empty()) take_arch(device, text::trim(query.arch));
    take_positive(device.compute_units, query.units_may_be_wgps ? units_meant(query) : query.units,
                  "the number of units");
    take_positive(device.clock_mhz, query.clock_mhz, "the clock");
    take_positive(device.memory_bytes, query.memory_bytes, "the memory size");
    if (query.memory_bytes) check_memory_size(*query.memory_bytes);
    describe(device, *catalog, line.hints);
    return device;
}

}  // namespace

Device lookup(std::string_view name) {
    static const Query nothing_else;
    return look_up(name, nothing_else);
}

Device lookup(const Query& query) { return look_up(query.name, query); }

std::vector<Mention> lookup_all(std::string_view text, const std::string& catalog_path) {
    constexpr std::size_t most_kinds = 4096;
    const auto catalog = db::open(catalog_path);
    std::vector<Mention> mentions;
    std::map<std::string, std::size_t> places;
    // A text may hold the outputs of several tools about the same GPUs, so each kind of line counts on its own.
    std::map<std::pair<std::size_t, db::LineKind>, std::int64_t> counts;
    for (const db::Line& line : db::read_lines(text, *catalog)) {
        Device device;
        take_line(device, line);
        const db::Products products = describe(device, *catalog, line.hints);
        if (products.empty() && line.kind == db::LineKind::plain) continue;
        const std::string key =
            text::format("{} {} {} {}", products.empty() ? device.label() : text::join(*device.candidates, ","),
                         device.compute_units.value_or(0), device.memory_bytes.value_or(0), device.reason.value_or(""));
        const auto [place, is_new] = places.try_emplace(key, mentions.size());
        if (is_new) mentions.push_back({std::move(device), 0});
        const std::int64_t count = counts[{place->second, line.kind}] +=
            devices_in(line, mentions[place->second].device);
        if (mentions.size() > most_kinds || !std::in_range<int>(count))
            throw InputError(text::format("the text names more than {} kinds of GPU, or too many of one", most_kinds));
        mentions[place->second].count = std::max(mentions[place->second].count, static_cast<int>(count));
    }
    return mentions;
}

std::vector<Device> alternatives(const Device& device, const std::string& catalog_path) {
    if (device.match != Match::ambiguous) return {device};
    const auto opened = db::open(catalog_path);
    const db::Catalog& catalog = *opened;
    Device observed = device;
    const auto forget_if_concluded = [](auto& fact) {
        const SourceKind kind = fact.source().kind;
        if (kind != SourceKind::driver && kind != SourceKind::os && kind != SourceKind::user) fact.reset();
    };
    for_each_fact(forget_if_concluded, observed);
    observed.ranges.clear();
    observed.kind = device.kind;
    std::vector<Device> devices;
    for (const db::Product& product : catalog.products)
        if (std::ranges::count(*device.candidates, catalog[product.name]) > 0 &&
            (!device.vendor || *device.vendor == catalog[product.vendor]))
            describe_as(devices.emplace_back(observed), product, catalog);
    return devices;
}

std::vector<Device> compare(const Names& names, const std::string& catalog) {
    std::vector<Device> devices;
    for (const std::string& name : names) {
        const Device device = lookup({.name = name, .catalog = catalog});
        if (device.candidates->empty()) throw NoAnswer(explain_match(device, catalog));
        std::ranges::move(alternatives(device, catalog), std::back_inserter(devices));
    }
    return devices;
}

}  // namespace gpuspec
