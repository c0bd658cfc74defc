#include "gpuspec/reflect.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "gpuspec/error.hpp"
#include "model/facts.hpp"
#include "model/text.hpp"

namespace gpuspec {
namespace {

// The alternative of Value that holds a field of type T.
template <class T>
using Held = std::conditional_t<Named<T>, std::string,
                                std::conditional_t<std::is_same_v<T, Features>, Names,
                                                   std::conditional_t<std::is_same_v<T, int>, std::int64_t, T>>>;

template <class T, std::size_t index = 1>
constexpr FieldType type_of() {
    if constexpr (std::is_same_v<std::variant_alternative_t<index, Value>, Held<T>>)
        return FieldType{index};
    else
        return type_of<T, index + 1>();
}

template <class T>
[[gnu::noinline]] Value value_of(const Fact<T>& fact) {
    if (!fact) return {};
    if constexpr (Named<T>)
        return std::string(to_string(*fact));
    else if constexpr (std::is_same_v<T, Features>)
        return feature_names(*fact);
    else
        return Held<T>(*fact);
}

template <class T>
[[gnu::noinline]] void assign(Fact<T>& fact, const Value& value, Source source) {
    if (value.index() == 0) return fact.reset();
    const auto* held = std::get_if<Held<T>>(&value);
    if (!held) throw InputError("a value of the wrong type");
    if constexpr (Named<T>) {
        fact.set(parse<T>(*held, "value"), source);
    } else if constexpr (std::is_same_v<T, Features>) {
        Features features{};
        for (const auto& name : *held) features.bits |= 1U << static_cast<int>(parse_feature(name));
        fact.set(features, source);
    } else {
        if constexpr (std::is_same_v<T, int>)
            if (!std::in_range<int>(*held)) throw InputError("a value out of range");
        fact.set(static_cast<T>(*held), source);
    }
}

#define FIELD(Owner, type, name, member, unit, description)                 \
    Field<Owner>{name,                                                      \
                 type_of<type>(),                                           \
                 FieldUnit::unit,                                           \
                 description,                                               \
                 [](const Owner& owner) { return value_of(owner.member); }, \
                 [](const Owner& owner) { return owner.member.source(); },  \
                 [](Owner& owner, const Value& value, Source source) { assign(owner.member, value, source); }},
#define DEVICE_FIELD(type, name, unit, description) FIELD(Device, type, #name, name, unit, description)
#define INTEL_FIELD(type, name, unit, description) FIELD(Device, type, "intel." #name, intel.name, unit, description)
#define HOST_FIELD(type, name, unit, description) FIELD(Host, type, #name, name, unit, description)
#define DENSE_FIELD(name, description) \
    FIELD(Device, double, "peak_flops." #name, peak_flops[Peak::name], ops_per_s, description)
#define TYPE_FIELD(name) DENSE_FIELD(name, "The dense " #name " peak, on the faster unit")
#define UNIT_FIELD(name) DENSE_FIELD(name, "The dense " #name " rate")
#define SPARSE_FIELD(name)                                                                      \
    FIELD(Device, double, "sparse_peak_flops." #name, sparse_peak_flops[Peak::name], ops_per_s, \
          "The " #name " peak with 2:4 sparsity")

// clang-format off
constexpr Field<Device> device_table[] = {
    GPUSPEC_DEVICE_FIELDS(DEVICE_FIELD)
    GPUSPEC_TYPE_PEAKS(TYPE_FIELD)
    GPUSPEC_VECTOR_PEAKS(UNIT_FIELD)
    GPUSPEC_WIDE_MATRIX_PEAKS(UNIT_FIELD)
    GPUSPEC_NARROW_MATRIX_PEAKS(UNIT_FIELD)
    GPUSPEC_TYPE_PEAKS(SPARSE_FIELD)
    GPUSPEC_NARROW_MATRIX_PEAKS(SPARSE_FIELD)
    GPUSPEC_INTEL_FIELDS(INTEL_FIELD)
};
// clang-format on

// These follow from other fields, so they can be asked for but are neither listed nor saved.
#define FORMAT_FIELD(name, type, scaling)                                                              \
    Field<Device> {                                                                                    \
        name, FieldType::number, FieldUnit::ops_per_s, "The dense " name " peak",                      \
            [](const Device& device) {                                                                 \
                return value_of(device.peak(DType::type, {.block_scaling = BlockScaling::scaling}));   \
            },                                                                                         \
            [](const Device& device) {                                                                 \
                return device.peak(DType::type, {.block_scaling = BlockScaling::scaling}).source();    \
            },                                                                                         \
            [](Device&, const Value&, Source) { throw InputError(name " follows from other fields"); } \
    }
constexpr Field<Device> format_table[] = {FORMAT_FIELD("mxfp8", fp8, mx), FORMAT_FIELD("mxfp4", fp4, mx),
                                          FORMAT_FIELD("nvfp4", fp4, nv)};

constexpr Field<Host> host_table[] = {GPUSPEC_HOST_FIELDS(HOST_FIELD)};

constexpr std::pair<std::string_view, std::string_view> nicknames[] = {
    {"memory", "memory_bytes"},
    {"free_memory", "memory_free_bytes"},
    {"bandwidth", "bandwidth_bytes_per_s"},
    {"link_bandwidth", "link_bandwidth_bytes_per_s"},
    {"link_peer_bandwidth", "link_peer_bandwidth_bytes_per_s"},
    {"l2", "l2_bytes"},
    {"units", "compute_units"},
    {"cc", "compute_capability"},
    {"cuda", "cuda_version"},
    {"chip", "product"},
};

}  // namespace

std::optional<double> as_number(const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
    if (const auto* number = std::get_if<double>(&value)) return *number;
    return {};
}

std::span<const Field<Device>> device_fields() { return device_table; }
std::span<const Field<Host>> host_fields() { return host_table; }

std::string_view short_name(const Field<Device>& field) {
    constexpr std::string_view dense = "peak_flops.";
    return field.name.substr(field.name.starts_with(dense) ? dense.size() : 0);
}

const Range* listed_range(const Device& device, const Field<Device>& field) {
    const auto found = std::ranges::find(device.ranges, short_name(field), &Range::name);
    return found == device.ranges.end() ? nullptr : &*found;
}

std::optional<Range> Device::range(std::string_view name) const {
    const Field<Device>& field = device_field(name);
    if (const Range* listed = listed_range(*this, field)) return *listed;
    const auto value = as_number(field.value(*this));
    return value ? std::optional(Range{short_name(field), *value, *value}) : std::nullopt;
}

const Field<Device>& device_field(std::string_view name) {
    // Tables ask for a field in each cell. The index is never freed, since another thread may ask during exit.
    static const auto& by_name = *[] {
        auto* index = new std::unordered_map<std::string_view, const Field<Device>*>(2 * std::size(device_table));
        for (const auto& field : device_table) index->insert({{field.name, &field}, {short_name(field), &field}});
        for (const auto& field : format_table) index->emplace(field.name, &field);
        for (const auto& [nickname, full_name] : nicknames) (*index)[nickname] = index->at(full_name);
        return index;
    }();
    if (const auto found = by_name.find(name); found != by_name.end()) return *found->second;
    const std::string wanted = text::lower(text::trim(name));
    if (wanted != name && by_name.contains(wanted)) return *by_name.at(wanted);

    std::vector<std::string_view> names, similar;
    for (const auto& field : device_table) {
        names.push_back(short_name(field));
        if (!wanted.empty() && field.name.starts_with(wanted) && similar.size() < 3) similar.push_back(field.name);
    }
    if (similar.empty()) similar = text::nearest(wanted, names);
    const std::string hint = similar.empty() ? "the manual's page on fields lists them"
                                             : "did you mean " + text::join(similar, " or ") + "?";
    throw InputError(text::format("no field is called {}; {}", text::quoted(name), hint));
}

}  // namespace gpuspec
