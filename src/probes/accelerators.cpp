#include "probes/accelerators.hpp"

#include "model/ids.hpp"
#include "model/text.hpp"
#include "os/files.hpp"

namespace gpuspec::probes::accelerators {
namespace {

constexpr std::int64_t coprocessor_class = 0x0b40;

// Makers that have no folder of their own, by the ids of pci.ids. Their co-processors are accelerators; Intel's and
// others' are for cryptography.
constexpr std::pair<std::int64_t, std::string_view> other_makers[] = {
    {0x1d94, "hygon"},     {0xcabc, "cambricon"}, {0x1e36, "enflame"},    {0x1e3e, "iluvatar"},
    {0x9999, "metax"},     {0x1d22, "baidu"},     {0x1de0, "groq"},       {0x1d95, "graphcore"},
    {0x1e0d, "sambanova"}, {0x1ed2, "furiosa"},   {0x1eff, "rebellions"}, {0x1e60, "hailo"},
};

bool has_accelerator_class(const Function& function) { return function.pci_class >> 8 == 0x12; }

std::string_view other_maker(const Function& function) {
    for (const auto& [id, name] : other_makers)
        if (id == function.vendor) return name;
    return {};
}

const Vendor* npu_vendor(const Function& function, std::string_view driver) {
    const auto is_it = [&](std::string_view text) {
        const PciId id = parse_pci_id(text).value_or(PciId());
        return id.vendor == function.vendor && id.device == function.device;
    };
    for (const Vendor* vendor : all_vendors())
        if (std::ranges::any_of(vendor->accelerators.npu_ids, is_it) ||
            (!driver.empty() && driver == vendor->accelerators.npu_driver))
            return vendor;
    return nullptr;
}

}  // namespace

const Vendor* runtime_vendor(const Function& function) {
    const Vendor* vendor = vendor_of(brand_with_pci_id(function.vendor));
    const auto test = vendor ? vendor->accelerators.is_one : nullptr;
    return test && test(function.device, has_accelerator_class(function)) ? vendor : nullptr;
}

bool is_one(const Function& function) {
    constexpr std::int64_t signal_processor_class = 0x1180;  // AMD's NPUs have it
    return has_accelerator_class(function) || runtime_vendor(function) ||
           (function.pci_class == coprocessor_class && !other_maker(function).empty()) ||
           (function.pci_class == signal_processor_class && npu_vendor(function, {}));
}

void read(Claim& claim, const Function& function, const Record& record) {
    Device& device = claim.device;
    const FactReader reader(record, SourceKind::os);
    const Source source = reader.source("vendor, device, class");
    if (const Vendor* vendor = runtime_vendor(function)) {
        fill(device.kind, Kind::accelerator, source);
        device.runtime.set(vendor->brand.runtime, source);
        if (const auto index = record.integer("node"); index >= 0 && index < 1 << 20)
            claim.driver_index = static_cast<int>(*index);
        if (vendor->accelerators.read) vendor->accelerators.read(claim, record, reader);
        if (const auto denial = record.text("denial"); denial && (!device.state || is_usable(device)))
            set_state(device, State::no_access, std::string(*denial),
                      "Get the right to read and write that file. In a container or a batch job, ask for this device.",
                      reader.source("the device node"));
    } else if (const Vendor* maker = npu_vendor(function, device.driver.value_or(""))) {
        device.kind.set(Kind::npu, source);
        device.vendor.set(std::string(maker->brand.name), source);
        give_reason(device, Reason::no_runtime,
                    "it is the processor's NPU, which has no ordinal and counts in no total",
                    "Nothing: programs reach it through the vendor's own inference runtime.", source);
    } else {
        device.kind.set(Kind::accelerator, source);
        if (const auto name = other_maker(function); !name.empty()) device.vendor.set(std::string(name), source);
        give_reason(device, Reason::no_runtime, "gpuspec does not know its runtime, so it has no ordinal",
                    "Choose it by its PCI address. A catalog file can give it figures.", source);
    }
}

std::vector<Claim> arrange(const std::vector<Claim>& claims, const Record& environment) {
    std::vector<Claim> devices = claims;
    for (const Vendor* vendor : all_vendors()) {
        if (!vendor->accelerators.arrange) continue;
        const auto is_its = [&](const Claim& claim) { return claim.device.runtime == vendor->brand.runtime; };
        std::vector<Claim> functions;
        std::ranges::copy_if(devices, std::back_inserter(functions), is_its);
        if (functions.empty()) continue;
        std::erase_if(devices, is_its);
        for (Claim& device : vendor->accelerators.arrange(std::move(functions), environment))
            devices.push_back(std::move(device));
    }
    return devices;
}

std::optional<std::string> class_entry(const Tree& tree, const std::string& class_folder, const std::string& folder) {
    for (const std::string& name : tree.list(class_folder))
        if (os::is_same_file(text::format("{}{}/{}/device", tree.root, class_folder, name), tree.root + folder))
            return name;
    return {};
}

void note_node(const Tree& tree, const std::string& node, Record& record) {
    record.set("node", node.substr(node.find_last_not_of("0123456789") + 1));
    if (const auto denial = tree.denial(node)) record.set("denial", *denial);
}

Claim& add_part(std::vector<Claim>& devices, const Claim& function, std::string_view noun, int index) {
    Claim& part = devices.emplace_back(function);
    part.device.partition.set(text::format("{} {}", noun, index),
                              {SourceKind::derived, "the devices that the runtime makes of it"});
    return part;
}

Order in_driver_order(Order devices) {
    if (std::ranges::all_of(devices, [](const Claim* claim) { return claim->driver_index.has_value(); }))
        std::ranges::stable_sort(devices, {}, &Claim::driver_index);
    return devices;
}

std::optional<std::vector<int>> indices_in(std::string_view mask) {
    constexpr auto most = static_cast<std::int64_t>(max_devices);
    std::vector<int> indices;
    for (const auto item : text::split(mask, ',')) {
        const auto dash = item.find('-');
        const auto first = text::to_integer(item.substr(0, dash)).value_or(-1);
        const auto last = dash == item.npos ? first : text::to_integer(item.substr(dash + 1)).value_or(-1);
        if (first < 0 || last < first || last >= most || std::ssize(indices) >= most) return {};
        for (auto index = first; index <= last; ++index) indices.push_back(static_cast<int>(index));
    }
    return indices.empty() ? std::nullopt : std::optional(indices);
}

void number_listed(const Order& devices, std::string_view variable, const Record& environment,
                   std::string_view detail) {
    const auto mask = environment.text(variable);
    if (!mask) return number(devices, detail);
    Order visible;
    for (const int index : indices_in(*mask).value_or(std::vector{-1})) {
        const Order named = those(devices, [&](const Claim& claim) { return claim.runtime_index == index; });
        if (named.empty() || holds(visible, named[0])) return refuse_mask(devices, variable, environment);
        visible.insert(visible.end(), named.begin(), named.end());
    }
    number(hide_rest(devices, visible, variable, environment), detail);
}

void refuse_mask(const Order& devices, std::string_view variable, const Record& environment) {
    leave_unnumbered(devices,
                     text::format("it cannot be told which devices {}={} means", variable,
                                  text::quoted(environment.text(variable).value_or(""))),
                     text::format("Unset {}, or list each device in it once, by its number.", variable));
}

}  // namespace gpuspec::probes::accelerators
