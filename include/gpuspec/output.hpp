// Reports and devices as JSON and as tables.
//
//     const gpuspec::Report report = gpuspec::detect();
//     std::cout << gpuspec::to_text(report);
//     assert(gpuspec::report_from_json(gpuspec::to_json(report)).devices.size() == report.devices.size());
#pragma once

#include "gpuspec/catalog.hpp"
#include "gpuspec/report.hpp"

namespace gpuspec {

/// What `gpuspec show --json` and `gpuspec list --json` print.
std::string to_json(const Device& device, bool with_sources = true);
std::string to_json(const Report& report, bool with_sources = false);
/// `{"healthy": ..., "findings": [...]}`
std::string to_json(const std::vector<Finding>& findings);
/// `{"products": [...]}`
std::string products_json(const std::vector<Device>& products, bool with_sources = false);

/// Reads what `to_json` wrote. Unknown keys and features are passed over. Throws InputError.
Device device_from_json(std::string_view json);
/// The same for a report.
Report report_from_json(std::string_view json);

/// How a table is drawn.
struct Style {
    bool colour = false;  ///< With a terminal's escape codes.
};

/// The table that `gpuspec list` prints.
std::string to_text(const Report& report, Style style = {});
/// Every known field, as `gpuspec show` prints it.
std::string to_text(const Device& device, bool with_sources = false, Style style = {});
/// One row a product.
std::string catalog_text(const std::vector<Device>& products, Style style = {});
/// One row a product, with its count.
std::string to_text(const std::vector<Mention>& mentions, Style style = {});
/// What `gpuspec lookup - --json` prints.
std::string to_json(const std::vector<Mention>& mentions);
/// Devices side by side, with bars.
std::string comparison_text(const std::vector<Device>& devices, Style style = {});

/// The products that pass the filter as one page to search, compare and plot them in, which needs no other file and no
/// network. Throws InputError as `catalog` does.
std::string catalog_html(const CatalogFilter& filter = {});

}  // namespace gpuspec
