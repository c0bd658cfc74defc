// Reads results from parsed JSON.
#pragma once

#include "model/json.hpp"
#include "model/shape.hpp"

namespace gpuspec {

/// Reads into a new value of that shape. Absent and unknown keys are passed over. Throws InputError.
void read_json(const nlohmann::json& json, const Shape& shape, void* value);

}  // namespace gpuspec
