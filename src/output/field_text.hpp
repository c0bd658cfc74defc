// How a device's field is printed, by every table and by the catalog's page.
#pragma once

#include "gpuspec/reflect.hpp"
#include "model/facts.hpp"

namespace gpuspec::output {

/// Whether it is a sparse matrix rate, which is not shown beside its type's equal peak.
bool repeats_its_type(const Field<Device>& field);

/// The value or the range, with its unit: `56.6-79.4 TFLOP/s`. A peak of 0 is `none`.
std::string value_text(const Field<Device>& field, const Device& device);

/// A numeric field in a column: `56.6-79.4`, `80 GiB`; `?` for unknown, and `-` for 0.
std::string cell_text(const Field<Device>& field, const Device& device);
/// Any number in that column.
std::string cell_text(const Field<Device>& field, double value);
/// The unit that such a column's cells leave out, if any.
std::string_view column_unit(const Field<Device>& field);

}  // namespace gpuspec::output
