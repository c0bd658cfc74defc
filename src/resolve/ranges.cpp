#include "resolve/ranges.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "model/facts.hpp"

namespace gpuspec {
namespace {

// Takes the fields in their order. `of` leads from a device to one of its facts.
class Agreement {
public:
    Agreement(Device& agreed, std::span<Device> all) : agreed_(agreed), all_(all) {
        for (Device& each : all) {
            std::ranges::reverse(each.ranges);
            ranges_left_ += each.ranges.size();
        }
    }

    template <class Of>
    bool is_shared(Of of) const {
        const auto& first = std::invoke(of, all_[0]);
        if (!first) return false;
        for (Device& other : all_.subspan(1))
            if (std::invoke(of, other) != *first) return false;
        return true;
    }

    // Most fields are unknown, and cost only these tests.
    template <class Of>
    [[gnu::always_inline]] void take(std::string_view name, Of of) {
        auto& first = std::invoke(of, all_[0]);
        using T = typename std::remove_reference_t<decltype(first)>::value_type;
        if constexpr (!std::is_arithmetic_v<T> || std::is_same_v<T, bool>) {
            if (first) take_if_shared(of);
        } else if (ranges_left_ > 0 && is_next_range(name)) [[unlikely]] {
            take_ranged(name, of);
        } else if (first) {
            take_number(name, of);
        }
    }

private:
    static bool is_next_range(const Device& device, std::string_view name) {
        if (device.ranges.empty()) return false;
        const std::string_view next = device.ranges.back().name;
        return next.size() == name.size() && (next.data() == name.data() || next == name);
    }

    [[gnu::flatten]] bool is_next_range(std::string_view name) const {
        return std::ranges::any_of(all_, [&](const Device& each) { return is_next_range(each, name); });
    }

    template <class Of>
    void take_if_shared(Of of) {
        if (is_shared(of)) std::invoke(of, agreed_) = std::move(std::invoke(of, all_[0]));
    }

    template <class Of>
    [[gnu::flatten]] void take_number(std::string_view name, Of of) {
        const auto& first = std::invoke(of, all_[0]);
        auto low = *first, high = low;
        for (Device& other : all_.subspan(1)) {
            const auto& fact = std::invoke(of, other);
            if (!fact) return;
            low = std::min(low, *fact);
            high = std::max(high, *fact);
        }
        if (low == high)
            std::invoke(of, agreed_) = first;
        else
            agreed_.ranges.push_back({name, static_cast<double>(low), static_cast<double>(high)});
    }

    // A number with a range is known even without a single value. -1 stands for unknown.
    template <class Of>
    [[gnu::noinline, gnu::flatten]] void take_ranged(std::string_view name, Of of) {
        double low = std::numeric_limits<double>::max(), high = 0;
        for (Device& each : all_) {
            const auto value = static_cast<double>(std::invoke(of, each).value_or(-1));
            Range ends{name, value, value};
            if (is_next_range(each, name)) {
                ends = each.ranges.back();
                each.ranges.pop_back();
                --ranges_left_;
            }
            low = std::min(low, ends.low);
            high = std::max(high, ends.high);
        }
        if (low >= 0 && low < high) agreed_.ranges.push_back({name, low, high});
        take_if_shared(of);
    }

    Device& agreed_;
    std::span<Device> all_;
    std::size_t ranges_left_ = 0;
};

}  // namespace

void take_agreed(Device& device, std::span<Device> descriptions) {
    Agreement agreement(device, descriptions);
    Device& first = descriptions[0];
    if (first.reason && !agreement.is_shared(&Device::reason)) forget_reason(first);
    // Chips of one architecture have at least the features that are common to them.
    if (first.features && agreement.is_shared(&Device::arch)) {
        Features common = *first.features;
        for (const Device& each : descriptions) common.bits &= each.features.value_or({}).bits;
        for (Device& each : descriptions) each.features.set(common, each.features.source());
    }

    device.ranges.reserve(usual_ranges);
#define GPUSPEC_TAKE(type, name, unit, description) agreement.take(#name, &Device::name);
    GPUSPEC_DEVICE_FIELDS(GPUSPEC_TAKE)
#undef GPUSPEC_TAKE
    for (const Peak peak : all_peaks)
        agreement.take(to_string(peak), [peak](Device& each) -> auto& { return each.peak_flops[peak]; });
    for (const Peak peak : all_peaks)
        agreement.take(sparse_names[peak], [peak](Device& each) -> auto& { return each.sparse_peak_flops[peak]; });
}

}  // namespace gpuspec
