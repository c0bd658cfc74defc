// Products by name.
#include "classes.hpp"
#include "properties.hpp"

namespace gpuspec::python {
namespace {

std::optional<std::int64_t> memory_bytes(const std::optional<Size>& size) {
    const auto* typed = size ? std::get_if<std::string>(&*size) : nullptr;
    return typed ? parse_memory_size(*typed) : size_bytes(size);
}

Query query_of(nb::handle name) {
    if (name.is_none()) return {};
    if (nb::isinstance<nb::str>(name)) return {nb::cast<std::string>(name)};
    if (auto query = query_of_properties(name)) return *std::move(query);
    throw nb::type_error("a name is a string, or what torch.cuda.get_device_properties() gives");
}

Device look_up(nb::handle name, const Text& pci_id, const Text& arch, std::optional<int> units,
               std::optional<int> clock_mhz, const std::optional<Size>& memory, const Path& catalog) {
    Query query = query_of(name);
    query.pci_id = pci_id.value_or(query.pci_id);
    query.arch = arch.value_or(query.arch);
    if (units) std::tie(query.units, query.units_may_be_wgps) = std::pair(units, false);
    if (memory) query.memory_bytes = memory_bytes(memory);
    query.clock_mhz = clock_mhz;
    query.catalog = path_text(catalog);
    return lookup(query);
}

template <auto answer>
auto filtered(const Text& vendor, const Text& arch, const List& features, const std::optional<Size>& min_memory,
              const Text& sort, const Path& file) {
    return answer({vendor.value_or(""), arch.value_or(""), list_items(features), memory_bytes(min_memory),
                   sort.value_or(""), path_text(file)});
}

std::vector<Device> compare_products(const nb::args& names, const Path& catalog) {
    return compare(spread<std::string>(names), path_text(catalog));
}

}  // namespace

void bind_catalog(nb::module_& module) {
    module.def(
        "lookup", &look_up, "name"_a = nb::none(), nb::kw_only(), "pci_id"_a = nb::none(), "arch"_a = nb::none(),
        "units"_a = nb::none(), "clock_mhz"_a = nb::none(), "memory"_a = nb::none(), "catalog"_a = nb::none(),
        "A GPU's figures from its name or other facts. It needs no GPU, and always returns a Device.\n\n"
        "name: as a driver or a person writes it, or what torch.cuda's or torch.xpu's get_device_properties() gives\n"
        "pci_id: '10de:2330', or '1002:73bf rev c0'\n"
        "arch: such as 'sm_90' or 'gfx942'\n"
        "units: its SMs, CUs or cores\n"
        "clock_mhz: gives the peaks at this clock\n"
        "memory: bytes, or text such as '80GiB'\n"
        "catalog: a file that adds or corrects products (default: $GPUSPEC_CATALOG)\n\n"
        "The result's `match` says how well the facts fit. If they fit several products, it holds what those\n"
        "agree on; if none, it holds no figures and is false. explain_match() says more.");
    module.def(
        "lookup_all",
        [](std::string_view text, const Path& file) {
            std::vector<std::pair<Device, int>> found;
            for (auto& [device, count] : lookup_all(text, path_text(file)))
                found.emplace_back(std::move(device), count);
            return found;
        },
        "text"_a, nb::kw_only(), "catalog"_a = nb::none(),
        "(device, count) for every GPU in the output of nvidia-smi, lspci or rocminfo, or in lines of names.");
    module.def("catalog", &filtered<catalog>, nb::kw_only(), "vendor"_a = nb::none(), "arch"_a = nb::none(),
               "features"_a = nb::none(), "min_memory"_a = nb::none(), "sort"_a = nb::none(), "catalog"_a = nb::none(),
               "All products that pass the filters.\n\n"
               "vendor: such as 'amd'\n"
               "arch: an architecture or a family, such as 'sm_90' or 'hopper'\n"
               "features: those that a product must have, such as 'fp8_mma'\n"
               "min_memory: bytes, or text such as '128GiB'\n"
               "sort: a type such as 'bf16', or a numeric field; the highest comes first\n"
               "catalog: as for lookup()");
    module.def(
        "catalog_html", &filtered<catalog_html>, nb::kw_only(), "vendor"_a = nb::none(), "arch"_a = nb::none(),
        "features"_a = nb::none(), "min_memory"_a = nb::none(), "sort"_a = nb::none(), "catalog"_a = nb::none(),
        "The products that catalog() gives for the same arguments, as one self-contained page. Save it as UTF-8.");
    module.def("compare", &compare_products, "names"_a, "catalog"_a = nb::none(),
               "The products of these names, in order, with each candidate of an ambiguous one.\nRaises NoAnswer for a "
               "name that fits none.");
    module.def(
        "comparison_text", [](const std::vector<Device>& devices) { return comparison_text(devices); }, "devices"_a,
        "Devices side by side with bars, as `gpuspec compare` prints them.");
}

}  // namespace gpuspec::python
