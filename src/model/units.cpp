#include "model/units.hpp"

#include <cmath>

#include "model/text.hpp"

namespace gpuspec {
namespace {

std::string with_prefix(double value, double step, std::initializer_list<std::string_view> units) {
    const auto* unit = units.begin();
    for (; value >= step - 0.5 && unit + 1 != units.end(); ++unit) value /= step;
    return rounded(value).append(" ").append(*unit);
}

}  // namespace

std::string rounded(double value) {
    const bool is_whole = std::abs(value) < 1e9 && (std::abs(value) >= 99.95 || value == std::floor(value));
    return is_whole ? std::to_string(std::llrint(value)) : text::format("{:.3g}", value);
}

std::string bytes_text(double bytes) { return with_prefix(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"}); }

std::string bandwidth_text(double bytes_per_s) {
    return with_prefix(bytes_per_s, 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s"});
}

std::string flops_text(double ops_per_s) {
    return with_prefix(ops_per_s, 1000,
                       {"FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s", "EFLOP/s", "ZFLOP/s"});
}

std::string seconds_text(double seconds) { return with_prefix(seconds * 1e9, 1000, {"ns", "µs", "ms", "s"}); }

std::string percent_text(double fraction) { return rounded(100 * fraction) + "%"; }

std::string tera_text(const Fact<double>& ops_per_s) {
    return !ops_per_s ? "?" : *ops_per_s == 0 ? "-" : rounded(*ops_per_s / 1e12);
}

std::string range_text(std::string_view low, std::string_view high) {
    if (low == high) return std::string(low);
    const auto unit = low.find(' ');
    return text::format("{}-{}", unit != low.npos && high.ends_with(low.substr(unit)) ? low.substr(0, unit) : low,
                        high);
}

std::string bare_text(const Value& value) {
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
    if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
    if (const auto* number = std::get_if<double>(&value)) return text::format("{:.0f}", *number);
    if (const auto* words = std::get_if<std::string>(&value)) return text::printable(*words);
    if (const auto* names = std::get_if<Names>(&value)) return text::printable(text::join(*names, ","));
    if (const auto* capability = std::get_if<ComputeCapability>(&value))
        return text::format("{}.{}", capability->major, capability->minor);
    return {};
}

std::string human_text(const Value& value, FieldUnit unit) {
    if (value.index() == 0) return "?";
    if (const auto* names = std::get_if<Names>(&value)) return names->empty() ? "none" : text::join(*names, ", ");
    const auto number = as_number(value);
    if (!number || unit == FieldUnit::none) return bare_text(value);
    switch (unit) {
        case FieldUnit::bytes: return bytes_text(*number);
        case FieldUnit::bytes_per_s: return bandwidth_text(*number);
        case FieldUnit::ops_per_s: return *number == 0 ? "none" : rounded(*number / 1e12) + " TFLOP/s";
        default: return text::format("{} {}", bare_text(value), to_string(unit));
    }
}

}  // namespace gpuspec
