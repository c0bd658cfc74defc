// Operations on all the facts of a device.
#pragma once

#include "gpuspec/reflect.hpp"

namespace gpuspec {

constexpr std::int64_t kib = 1024, mib = 1024 * kib, gib = 1024 * mib;

/// The names of the sparse peaks, as in `Device::ranges`.
#define GPUSPEC_NAME(name) "sparse_peak_flops." #name,
inline constexpr ByPeak<std::string_view> sparse_names{{GPUSPEC_PEAKS(GPUSPEC_NAME)}};
#undef GPUSPEC_NAME

/// Calls `visit` with each fact of the first device and the same fact of the others.
template <class Visit, class... Devices>
void for_each_fact(Visit visit, Devices&... devices) {
#define GPUSPEC_VISIT(type, name, unit, description) visit(devices.name...);
    GPUSPEC_DEVICE_FIELDS(GPUSPEC_VISIT)
#undef GPUSPEC_VISIT
#define GPUSPEC_VISIT(type, name, unit, description) visit(devices.intel.name...);
    GPUSPEC_INTEL_FIELDS(GPUSPEC_VISIT)
#undef GPUSPEC_VISIT
    for (const Peak peak : all_peaks) {
        visit(devices.peak_flops[peak]...);
        visit(devices.sparse_peak_flops[peak]...);
    }
}

template <class T>
inline void fill(Fact<T>& fact, std::type_identity_t<T> value, Source source) {
    if (!fact) fact.set(std::move(value), source);
}

/// Gives `device` the facts that only `other` has.
void fill(Device& device, const Device& other);

/// Sets each type's peak, dense and sparse, from the rates of the units that run it.
void settle_type_peaks(Device& device);

/// Throws InputError for a size that can only have lost its unit.
void check_memory_size(std::int64_t bytes);

/// Forgets the figures that depend on the device's share of its board.
void forget_share(Device& device);

/// Sets a state other than `ready`, with its explanation.
void set_state(Device& device, State state, std::string reason, std::string remedy, Source source);

/// Explains a device that has no explanation yet.
void give_reason(Device& device, Reason code, std::string reason, std::string remedy, Source source);

void forget_reason(Device& device);

/// Ready, or asleep and so ready at its first use.
inline bool is_usable(const Device& device) { return device.state == State::ready || device.state == State::asleep; }

inline bool is_gpu(const Device& device) { return device.kind != Kind::accelerator && device.kind != Kind::npu; }

/// A partition or a virtual GPU, which has less than its product.
inline bool is_part(const Device& device) { return device.kind == Kind::partition || device.kind == Kind::virtual_gpu; }

/// An NPU, or an accelerator of an unknown runtime. It is listed, but nothing counts it or misses it.
inline bool is_bystander(const Device& device) { return !is_gpu(device) && !device.runtime; }

/// The field's entry in `Device::ranges`, or nullptr.
const Range* listed_range(const Device& device, const Field<Device>& field);

/// The device's row of the architecture table, or nullptr.
const Arch* arch_of(const Device& device);

/// Whether the architecture's GPUs can be set to appear as several (AMD's CPX, QPX and DPX modes).
bool has_partition_modes(const Arch& arch);

}  // namespace gpuspec
