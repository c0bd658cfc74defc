// Fields by name, for output and bindings.
//
//     const auto& field = gpuspec::device_field("compute_units");
//     assert(gpuspec::as_number(field.value(gpuspec::lookup("L4"))) == 58);
#pragma once

#include <span>
#include <variant>

#include "gpuspec/device.hpp"

namespace gpuspec {

/// What a field's number is in.
enum class FieldUnit : unsigned char { none, bytes, bytes_per_s, ops_per_s, mhz, bits, watts };
GPUSPEC_SPELL(FieldUnit, "", "bytes", "bytes/s", "op/s", "MHz", "bits", "W")

/// The alternatives of Value after the first, in order.
enum class FieldType : unsigned char { boolean = 1, integer, number, text, names, capability };

/// Unknown, or a field's value. Enumerations are text, and features are names.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, Names, ComputeCapability>;

/// The value as a number, if it is an integer or a number.
std::optional<double> as_number(const Value& value);

/// One field of a Device or of a Host.
template <class Owner>
struct Field {
    std::string_view name;           ///< Dotted where it is nested: `peak_flops.bf16_matrix`, `intel.gpu_slices`.
    FieldType type;                  ///< Which alternative of Value it has.
    FieldUnit unit;                  ///< What its number is in.
    std::string_view description;    ///< As `gpuspec fields` prints it.
    Value (*value)(const Owner&);    ///< Reads it.
    Source (*source)(const Owner&);  ///< Where its value came from.
    void (*assign)(Owner&, const Value&, Source);  ///< Sets it. Throws InputError for a value of another type.
};

/// Every field of a Device.
std::span<const Field<Device>> device_fields();
/// Every field of a Host.
std::span<const Field<Host>> host_fields();

/// The name without `peak_flops.`, as in `Device::ranges`.
std::string_view short_name(const Field<Device>& field);

/// The device field of that name or short name, in any case, or of a nickname such as `memory` or `cc`. Throws
/// InputError.
const Field<Device>& device_field(std::string_view name);

}  // namespace gpuspec
