#include "output/field_text.hpp"

#include "model/text.hpp"
#include "model/units.hpp"

namespace gpuspec::output {
namespace {

std::string text_with_unit(const Field<Device>& field, const Value& value) {
    const auto rate = field.unit == FieldUnit::ops_per_s ? as_number(value) : std::nullopt;
    return rate > 0 ? text::format("{} {}", cell_text(field, *rate), column_unit(field))
                    : human_text(value, field.unit);
}

}  // namespace

bool repeats_its_type(const Field<Device>& field) {
    return field.name.starts_with("sparse") && field.name.ends_with("_matrix");
}

std::string value_text(const Field<Device>& field, const Device& device) {
    const Range* range = listed_range(device, field);
    if (!range) return text_with_unit(field, field.value(device));
    return range_text(range->low == 0 ? "0" : text_with_unit(field, range->low), text_with_unit(field, range->high));
}

std::string cell_text(const Field<Device>& field, const Device& device) {
    if (const Range* range = listed_range(device, field))
        return range_text(cell_text(field, range->low), cell_text(field, range->high));
    const auto number = as_number(field.value(device));
    return !number ? "?" : *number == 0 ? "-" : cell_text(field, *number);
}

std::string cell_text(const Field<Device>& field, double value) {
    switch (field.unit) {
        case FieldUnit::bytes: return bytes_text(value);
        case FieldUnit::bytes_per_s: return bandwidth_text(value);
        case FieldUnit::ops_per_s: return rounded(value / 1e12);
        default: return rounded(value);
    }
}

std::string_view column_unit(const Field<Device>& field) {
    switch (field.unit) {
        case FieldUnit::bytes:
        case FieldUnit::bytes_per_s: return {};
        case FieldUnit::ops_per_s: return text::contains(field.name, "int8") ? "TOP/s" : "TFLOP/s";
        default: return to_string(field.unit);
    }
}

}  // namespace gpuspec::output
