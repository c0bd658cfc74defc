// From a sycl::device to its figures. This header needs a SYCL with Intel's device information extension (DPC++);
// the library itself does not.
//
//     const sycl::device chosen(sycl::gpu_selector_v);
//     if (const auto gpu = gpuspec::device(chosen)) std::cout << gpu->label() << '\n';
#pragma once

#include <algorithm>
#include <string>
#include <sycl/sycl.hpp>

#include "gpuspec/report.hpp"

namespace gpuspec {

/// dpctl's `intel_device_info`, from the SYCL runtime of this process: each value where the device has its aspect.
/// It needs nothing linked but SYCL.
inline IntelInfo intel_device_info(const sycl::device& device) {
    IntelInfo intel;
    // The runtime says 0 for "unknown", but no free memory is an answer.
#define GPUSPEC_ASK(name, takes_zero)                                               \
    if (device.has(sycl::aspect::ext_intel_##name)) {                               \
        const auto value = device.get_info<sycl::ext::intel::info::device::name>(); \
        if (value != 0 || (takes_zero))                                             \
            intel.name.set(static_cast<decltype(intel.name)::value_type>(value),    \
                           {SourceKind::driver, "SYCL's ext_intel_" #name});        \
    }
    GPUSPEC_ASK(device_id, false)
    if (!intel.device_id) return intel;
    if (device.is_gpu()) {  // Intel's CPU runtime answers some of these too, about cores
        GPUSPEC_ASK(gpu_eu_count, false)
        GPUSPEC_ASK(gpu_hw_threads_per_eu, false)
        GPUSPEC_ASK(gpu_eu_simd_width, false)
        GPUSPEC_ASK(gpu_slices, false)
        GPUSPEC_ASK(gpu_subslices_per_slice, false)
        GPUSPEC_ASK(gpu_eu_count_per_subslice, false)
    }
    GPUSPEC_ASK(max_mem_bandwidth, false)
    GPUSPEC_ASK(free_memory, true)
    GPUSPEC_ASK(memory_clock_rate, false)
    GPUSPEC_ASK(memory_bus_width, false)
#undef GPUSPEC_ASK
    return intel;
}

/// The report's entry for a GPU of any SYCL backend, by UUID or else by PCI address. It is nullptr for a CPU, and for a
/// sub-device of a GPU that the report lists whole.
inline const Device* find(const Report& report, const sycl::device& device) {
    namespace info = sycl::ext::intel::info::device;
    if (!device.is_gpu()) return nullptr;

    if (device.has(sycl::aspect::ext_intel_device_info_uuid)) {
        std::string uuid;
        for (const unsigned char byte : device.get_info<info::uuid>())
            uuid.append({"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]});
        if (const Device* found = report.find(uuid)) return found;
    }

    // Tiles and partitions share their board's address, so it names a board that is one device, or the one part that
    // the masks leave. Intel's driver gives such a tile the UUID of its card.
    const bool is_sub_device =
        device.get_info<sycl::info::device::partition_type_property>() != sycl::info::partition_property::no_partition;
    if (is_sub_device || !device.has(sycl::aspect::ext_intel_pci_address)) return nullptr;
    std::string address = device.get_info<info::pci_address>();
    std::transform(address.begin(), address.end(), address.begin(),
                   [](char c) { return c >= 'A' && c <= 'F' ? c + 32 : c; });
    const Device* found = nullptr;
    for (const Device& gpu : report.devices) {
        if (gpu.pci_address != address || (gpu.partition && gpu.state == State::hidden)) continue;
        if (found) return nullptr;
        found = &gpu;
    }
    return found;
}

/// All that is known of a SYCL GPU, as `find` gives it from a fresh detection.
inline std::optional<Device> device(const sycl::device& gpu, const Options& options = {}) {
    if (!gpu.is_gpu()) return {};
    const Report report = detect(options);
    const Device* found = find(report, gpu);
    return found ? std::optional(*found) : std::nullopt;
}

}  // namespace gpuspec
