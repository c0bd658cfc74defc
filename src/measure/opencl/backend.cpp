#include "measure/backend.hpp"

#include <algorithm>
#include <tuple>

#include "measure/opencl/plans.hpp"
#include "measure/opencl/source.hpp"
#include "model/brand.hpp"
#include "model/ids.hpp"
#include "model/text.hpp"

namespace gpuspec::measuring {
namespace {

using opencl::ClDevice;

std::string uuid_of(const ClDevice& device) {
    const auto bytes = device.list<unsigned char>(CL_DEVICE_UUID_KHR);
    return bytes.size() == 16 && !device.is_cpu() ? uuid_text(std::span(bytes).first<16>()) : "";
}

// AMD's own query has no PCI domain, so it can only confirm an address. Its last three bytes are the rest.
std::string address_of(const ClDevice& device, const std::string& domain) {
    if (const auto pci = device.list<cl_uint>(CL_DEVICE_PCI_BUS_INFO_KHR); pci.size() == 4)
        return pci_address_text(pci[0], pci[1], pci[2], pci[3]);
    if (const auto pci = device.list<unsigned char>(CL_DEVICE_TOPOLOGY_AMD); pci.size() == 24 && !domain.empty())
        return domain + pci_address_text(0, pci[21], pci[22], pci[23]).substr(4);
    return {};
}

enum class Evidence { uuid, address, vendor, none };

bool vendor_has(const Request& request, bool Brand::* trait) {
    const Brand* brand = brand_called(request.vendor);
    return brand && brand->*trait;
}

Evidence evidence_for(const ClDevice& device, const Request& request) {
    if (device.is_cpu()) return Evidence::none;
    // Such partitions may share a UUID.
    const bool is_function = vendor_has(request, &Brand::partitions_are_functions) && !request.partition.empty();
    if (const auto uuid = uuid_of(device);
        !is_function && !uuid.empty() && uuid_digits(uuid) == uuid_digits(request.uuid))
        return Evidence::uuid;
    std::string wanted = request.pci_address;
    if (is_function && request.partition != "0") wanted = wanted.substr(0, wanted.find('.') + 1) + request.partition;
    const auto domain = request.pci_address.substr(0, request.pci_address.find(':'));
    if (const auto address = address_of(device, domain); !address.empty())
        return address == wanted ? Evidence::address : Evidence::none;
    // Apple's driver, for one, gives no address; then only being the vendor's sole GPU identifies it.
    const bool has_vendor = vendor_of_pci(device.value<cl_uint>(CL_DEVICE_VENDOR_ID)) == request.vendor ||
                            text::lower(device.text(CL_DEVICE_VENDOR)) == request.vendor;
    return has_vendor && !request.vendor.empty() ? Evidence::vendor : Evidence::none;
}

// Certainty comes first, then the vendor's own driver, since others have no matrix built-ins.
std::vector<ClDevice> best_fits(std::vector<ClDevice> devices, const Request& request) {
    std::erase_if(devices, [&](const ClDevice& device) { return evidence_for(device, request) == Evidence::none; });
    if (devices.empty()) return devices;
    const auto rank = [&](const ClDevice& device) {
        const Evidence evidence = evidence_for(device, request);
        return std::tuple(evidence == Evidence::vendor, device.is_layered(), evidence);
    };
    const auto platform_of = [](const ClDevice& device) { return device.value<cl_platform_id>(CL_DEVICE_PLATFORM); };
    const ClDevice best = std::ranges::min(devices, {}, rank);
    const auto best_rank = rank(best);
    // Two platforms can list one GPU, but without a key they may as well list two.
    const bool has_key = evidence_for(best, request) != Evidence::vendor;
    std::erase_if(devices, [&](const ClDevice& device) {
        return rank(device) != best_rank || (has_key && platform_of(device) != platform_of(best));
    });
    return devices;
}

ClDevice find_device(const Request& request) {
    const auto devices = opencl::all_devices();
    if (request.index >= std::ssize(devices))
        throw std::runtime_error(text::format("there is no opencl:{}; OpenCL lists {} device{}", request.index,
                                              devices.size(), devices.size() == 1 ? "" : "s"));
    if (request.index >= 0) return devices[request.index];

    const auto found = best_fits(devices, request);
    if (found.size() != 1)
        throw std::runtime_error(found.empty() ? "no OpenCL driver lists this GPU; install its vendor's OpenCL runtime"
                                               : "several OpenCL devices may be this GPU; choose one as opencl:N");
    // SYCL's selector can make devices of tiles that OpenCL lists as one card, under another UUID.
    if (vendor_has(request, &Brand::has_tiles) && !request.uuid.empty() &&
        evidence_for(found.front(), request) != Evidence::uuid &&
        found.front().value<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1)
        throw std::runtime_error("OpenCL lists only the whole card of this tile; set ZE_FLAT_DEVICE_HIERARCHY=FLAT");
    return found.front();
}

FoundDevice find_opencl_device(const Request& request, std::uint64_t host_free_bytes) {
    const auto device = find_device(request);
    // OpenCL does not say what is free.
    auto free_bytes = request.free_bytes ? request.free_bytes : device.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 2;
    if (device.value<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY))
        free_bytes = std::min<std::uint64_t>(device.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE), host_free_bytes);
    const auto open = [=] {
        const auto queue = std::make_shared<const opencl::Queue>(device);
        auto plans = opencl::arithmetic_plans(queue);
        std::ranges::move(opencl::memory_plans(queue, free_bytes), std::back_inserter(plans));
        return plans;
    };
    return {std::string(text::trim(device.text(CL_DEVICE_NAME))), uuid_of(device),
            request.index < 0 ? request.pci_address : address_of(device, ""), device.is_cpu(), open};
}

std::vector<KernelSource> opencl_sources(std::string_view target) {
    if (!target.starts_with("gfx") && target != "intel-8" && target != "intel-16") return {};
    std::vector<KernelSource> sources;
    for (const auto& row : opencl::vector_kernels({})) sources.push_back({row.figure(), row.type(), row.source()});
    for (const auto& row : opencl::matrix_kernels(target))
        sources.push_back({std::string(row.figure), std::string(row.function), row.source(target)});
    sources.push_back({"read", "memory", opencl::chunking(false, 256).source()});
    sources.push_back({"memory_latency", "pointer chase", opencl::latency_source()});
    return sources;
}

}  // namespace

// An OpenCL compiler may miss dual issue.
constinit const Backend opencl_backend{
    "opencl", {}, 0.6, find_opencl_device, opencl_sources, "a gfx name, intel-8 or intel-16"};

}  // namespace gpuspec::measuring
