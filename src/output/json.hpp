// The JSON forms, for output that embeds them.
#pragma once

#include "gpuspec/output.hpp"
#include "gpuspec/reflect.hpp"
#include "model/json_writer.hpp"
#include "model/shape_json.hpp"
#include "output/schema.hpp"

namespace gpuspec::output {

void write_host(JsonWriter& json, const Host& host, bool with_sources);

/// Throws InputError.
Report read_report(const nlohmann::json& object);

}  // namespace gpuspec::output
