// What several descriptions of one device agree on, and the bounds of what they do not.
#pragma once

#include <span>

#include "gpuspec/device.hpp"

namespace gpuspec {

/// Room for the ranges of most devices, within the largest block that glibc keeps ready.
inline constexpr std::size_t usual_ranges = 32;

/// Moves into `device` each fact that all the descriptions share, and gives it a range for each number that all know
/// and that differs. Their own ranges must be in the order of the fields.
void take_agreed(Device& device, std::span<Device> descriptions);

}  // namespace gpuspec
