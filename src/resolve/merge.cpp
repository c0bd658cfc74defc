#include "resolve/merge.hpp"

#include <algorithm>

#include "model/ids.hpp"
#include "probes/vendor.hpp"

namespace gpuspec {
namespace {

bool same_uuid(std::string_view a, std::string_view b) {
    return !a.empty() && !b.empty() && uuid_digits(a) == uuid_digits(b);
}

std::string_view uuid_of(const Claim& claim) { return claim.device.uuid ? *claim.device.uuid : std::string_view(); }

bool same_board(const Claim& a, const Claim& b) {
    if (!a.luid.empty() && !b.luid.empty()) return a.luid == b.luid;  // Windows' addresses lack the domain
    if (a.device.pci_address && b.device.pci_address) return a.device.pci_address == b.device.pci_address;
    return same_uuid(uuid_of(a), uuid_of(b)) || same_uuid(a.parent_uuid, uuid_of(b));
}

bool has_key(const Claim& claim) { return claim.device.pci_address || claim.device.uuid || !claim.luid.empty(); }

// What a claim about a whole board says of its partitions.
Claim board_part_of(Claim claim) {
    Device& device = claim.device;
    forget_share(device);
    device.uuid.reset();
    device.kind.reset();
    device.intel = {};
    device.memory_dedicated_bytes.reset();
    device.memory_shared_bytes.reset();
    claim.runtime_index = claim.runtime_ordinal = std::nullopt;
    if (device.state == State::no_access) {  // the board's render node is only the first partition's
        device.state.reset();
        forget_reason(device);
    }
    return claim;
}

void add_witness(Claim& into, const Claim& claim) {
    into.probes.push_back(claim.probes[0]);
    into.traits |= claim.traits;
}

void absorb(Claim& into, const Claim& claim) {
    Device facts = claim.device;
    if (into.device.state) forget_reason(facts);  // a state and its explanation come from one probe
    const Vendor* vendor = vendor_of(facts);
    if (facts.kind == Kind::virtual_gpu && facts.pci_address && vendor && vendor->pci.alone_tells_virtual)
        into.device.kind = facts.kind;
    if (!into.device.memory_bytes) into.memory_is_carve_out = claim.memory_is_carve_out;
    fill(into.device, facts);
    if (into.luid.empty()) into.luid = claim.luid;
    if (!into.runtime_index) into.runtime_index = claim.runtime_index;
    if (!into.runtime_ordinal) into.runtime_ordinal = claim.runtime_ordinal;
    if (!into.driver_index) into.driver_index = claim.driver_index;
    if (!into.granted_units && facts.compute_units) into.granted_units = claim.granted_units;
    add_witness(into, claim);
}

// False if the claim has the keys of none of the devices.
bool join(std::vector<Claim>& devices, const Claim& claim) {
    const Vendor* vendor = vendor_of(claim.device);
    const bool has_one_uuid = vendor && vendor->has_one_uuid;
    const auto open_to_it = [&](const Claim& device) { return !device.seen_by(claim.probes[0]); };
    const auto is_the_same = [&](const Claim& device) {
        if (!open_to_it(device)) return false;
        // Partitions may share their GPU's UUID. Where they have their own, two APIs may number them apart.
        if (claim.device.partition && device.device.partition && !has_one_uuid)
            return same_board(device, claim) && device.device.partition == claim.device.partition;
        if (claim.device.partition || device.device.partition)
            return has_one_uuid && same_uuid(uuid_of(device), uuid_of(claim));
        return same_board(device, claim) || (has_one_uuid && same_uuid(uuid_of(device), uuid_of(claim)));
    };
    if (const auto same = std::ranges::find_if(devices, is_the_same); same != devices.end()) {
        absorb(*same, claim);
        return true;
    }

    bool is_known = false;
    for (Claim& device : devices) {
        if (!device.device.partition || !open_to_it(device) || !same_board(device, claim)) continue;
        // A partition that matches none of those known cannot be told from them; it must not count twice.
        if (!claim.device.partition) absorb(device, board_part_of(claim));
        is_known = true;
    }
    return is_known;
}

bool may_be_the_same(const Claim& a, const Claim& b) {
    const auto agree = [](const auto& one, const auto& other) { return !one || !other || one == other; };
    const auto is_out_of_reach = [](const Claim& claim) {
        return claim.device.state == State::no_driver || claim.device.state == State::no_access;
    };
    const Brand* brand = brand_of(a.device.vendor ? a.device : b.device);
    const bool is_always_named = brand && brand->is_always_on_pci;
    const bool kinds_clash = (a.device.kind == Kind::integrated && b.device.kind == Kind::discrete) ||
                             (a.device.kind == Kind::discrete && b.device.kind == Kind::integrated);
    return (a.has(has_loose_keys) || b.has(has_loose_keys)) && !is_out_of_reach(a) && !is_out_of_reach(b) &&
           (is_always_named ? a.device.vendor == b.device.vendor : agree(a.device.vendor, b.device.vendor)) &&
           agree(a.device.pci_id, b.device.pci_id) && agree(a.device.pci_address, b.device.pci_address) &&
           (a.luid.empty() || b.luid.empty() || a.luid == b.luid) &&
           (!kinds_clash || (a.device.pci_id && b.device.pci_id));
}

// A claim that nothing tells from a known device must not count twice. Where it could be any of several, it takes one
// of them and gives it no facts.
bool join_loosely(std::vector<Claim>& devices, const Claim& claim, std::size_t known) {
    std::vector<Claim*> fitting;
    for (Claim& device : std::span(devices).first(known))
        if (may_be_the_same(device, claim)) fitting.push_back(&device);
    const auto open =
        std::ranges::find_if(fitting, [&](const Claim* device) { return !device->seen_by(claim.probes[0]); });
    if (open == fitting.end()) return false;
    if (fitting.size() == 1 && !(*open)->device.partition && !claim.device.partition)
        absorb(**open, claim);
    else
        add_witness(**open, claim);
    return true;
}

bool repeats_a_part(const std::vector<Claim>& devices, const Claim& claim) {
    const auto slot = [](const Claim& of) {
        return of.device.pci_address->substr(0, of.device.pci_address->find('.'));
    };
    return claim.has(repeats_parts) && claim.device.pci_address &&
           std::ranges::any_of(devices, [&](const Claim& device) {
               return device.device.partition && device.device.pci_address && slot(device) == slot(claim);
           });
}

// The claims of one probe, or of one driver where a probe asks several. They never merge with each other.
void add(std::vector<Claim>& devices, std::vector<Claim>& keyless, std::span<Claim> claims) {
    std::vector<Claim*> unmatched;
    for (Claim& claim : claims) {
        drop_implausible(claim.device);
        if (!has_key(claim) || !join(devices, claim)) unmatched.push_back(&claim);
    }
    const std::size_t known = devices.size();
    devices.reserve(known + unmatched.size());
    for (Claim* claim : unmatched) {
        const bool has_failed = claim->device.state == State::failed;
        if (repeats_a_part(devices, *claim) || (!has_failed && join_loosely(devices, *claim, known))) continue;
        const bool stands_alone =
            has_key(*claim) || (!has_failed && (claim->has(has_loose_keys) || claim->has(needs_no_key)));
        (stands_alone ? devices : keyless).push_back(std::move(*claim));
    }
}

// A driver that cannot reach a GPU cannot say which it is. It is one of those that the driver did not describe: best
// one that the system finds in the same state, and last one that belongs to another job.
void add_keyless(std::vector<Claim>& devices, Claim claim) {
    std::vector<Claim*> unexplained;
    for (Claim& device : devices)
        if (!device.seen_by(claim.probes[0]) && device.device.vendor == claim.device.vendor &&
            device.device.state != State::no_driver)
            unexplained.push_back(&device);
    if (unexplained.empty()) return devices.push_back(std::move(claim));
    const auto unlikeliness = [&](const Claim* other) {
        return std::pair(other->device.state != claim.device.state, other->device.state == State::no_access);
    };
    absorb(*std::ranges::min(unexplained, {}, unlikeliness), claim);
}

void add(Signs& signs, const Signs& more) {
    signs.is_wsl |= more.is_wsl;
    signs.has_sleeping_gpu |= more.has_sleeping_gpu;
    signs.has_other_gpu |= more.has_other_gpu;
    signs.relayed_gpus += more.relayed_gpus;
}

void sort_by_address(std::vector<Claim>& devices) {
    // Without an address, a GPU that its driver numbered stays after the one before it.
    std::vector<std::string> addresses;
    for (const Claim& claim : devices) {
        std::string address =
            claim.device.pci_address.value_or(claim.has(counts_by_address) ? "" : "unknown to the bus");
        for (const Claim& other : devices)
            if (!claim.device.pci_address && other.has(counts_by_address) && other.driver_index < claim.driver_index &&
                claim.has(counts_by_address))
                address = std::max(address, other.device.pci_address.value_or(""));
        addresses.push_back(std::move(address));
    }
    const auto key = [&](const Claim* claim) {
        const std::string& address = addresses[claim - devices.data()];
        const std::string partition = claim->device.partition.value_or("");
        return std::tuple(address.size(), address, !claim->device.pci_address,
                          claim->device.pci_address ? std::nullopt : claim->driver_index, partition.size(), partition);
    };
    std::vector<Claim*> order;
    order.reserve(devices.size());
    for (Claim& claim : devices) order.push_back(&claim);
    if (std::ranges::is_sorted(order, {}, key)) return;
    std::ranges::stable_sort(order, {}, key);
    std::vector<Claim> sorted;
    sorted.reserve(order.size());
    for (Claim* claim : order) sorted.push_back(std::move(*claim));
    devices = std::move(sorted);
}

}  // namespace

Observations merge_observations(const Capture& capture) {
    Observations all;
    std::vector<Claim>& devices = all.devices;
    std::vector<Claim> keyless;
    for (const Probe& probe : all_probes()) {
        const Answers* answers = capture.find(probe.name);
        if (!answers) continue;
        auto [claims, host, signs, sightings] = probe.interpret(*answers);
        if (host) all.host = std::move(host);
        add(all.signs, signs);
        if (probe.arrange) claims = probe.arrange(claims, capture.environment);
        for (Claim& claim : claims) {
            if (claim.probes.empty()) claim.probes = {std::string(probe.name)};
            claim.traits = probe.traits;
        }
        for (auto first = claims.begin(); first != claims.end();) {
            const auto last = std::stable_partition(first + 1, claims.end(),
                                                    [&](const Claim& claim) { return claim.probes == first->probes; });
            add(devices, keyless, {first, last});
            first = last;
        }
    }
    for (Claim& claim : keyless) add_keyless(devices, std::move(claim));
    sort_by_address(devices);
    return all;
}

}  // namespace gpuspec
