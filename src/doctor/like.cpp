// The GPU that falls short of its like, or of its rating.
#include <algorithm>

#include "doctor/chart.hpp"
#include "gpuspec/catalog.hpp"
#include "model/facts.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace gpuspec::doctor {
namespace {

constexpr auto* ask_for_another =
    "Reset it or reboot. If it stays so, compare its firmware with the product's, or have it replaced.";

struct Yardstick {
    Concern concern;
    std::string_view name;
    std::string (*show)(double);
    double of_like, of_rating;  // the least shares that are healthy
    std::string_view remedy = ask_for_another;
};

std::string megahertz(double value) { return text::format("{:.0f} MHz", value); }

// Drivers reserve slightly different amounts of memory, and makers set default power limits well under the rating.
constexpr Yardstick top_clock{Concern::clock, "highest clock", megahertz, 0.9, 0.9},
    memory_clock{Concern::bandwidth, "memory clock", megahertz, 0.95, 0},
    bandwidth{Concern::bandwidth, "memory bandwidth", bandwidth_text, 0.95, 0.85},
    memory{
        Concern::memory, "memory", bytes_text, 0.97, 0, "Compare their ECC modes. If those agree, have it replaced."},
    power{Concern::power, "default power limit", [](double watts) { return text::format("{:.0f} W", watts); }, 0.95,
          0.6},
    slot_width{Concern::pcie,
               "widest PCIe link",
               [](double lanes) { return text::format("x{:.0f}", lanes); },
               1,
               0,
               "Move it to a slot like theirs."},
    slot_speed{Concern::pcie,
               "highest PCIe generation",
               [](double number) { return text::format("{:.0f}", number); },
               1,
               0,
               "Reseat it, and check the slot's setting in the BIOS."};

struct Comparison {
    Chart& chart;
    const Board& board;
    const std::vector<const Board*>& like = chart.like(board);

    void judge(const Yardstick& figure, double own, Source source, double best, double rated) const {
        const bool is_under_like = own < figure.of_like * best;
        if (own <= 0 || !(is_under_like || own < figure.of_rating * rated) ||
            chart.find(board.places[0], {figure.concern}))
            return;
        chart.add(board.places, finding(Weight::degraded, figure.concern,
                                        text::format("its {} is {}, where {} {}", figure.name, figure.show(own),
                                                     is_under_like ? "its like has" : "the rating is",
                                                     figure.show(is_under_like ? best : rated)),
                                        std::string(source.detail), std::string(figure.remedy)));
    }

    // The best of its like is the yardstick, as most of them may be at fault. A figure from the catalog is not the
    // board's.
    template <class T>
    void compare(const Yardstick& figure, Fact<T> Device::* member, double rated = 0) const {
        const auto value_of = [&](const Board* one) {
            const Device& device = chart.device_of(*one);
            return is_part(device) && (figure.concern == Concern::memory || &figure == &bandwidth)
                       ? 0
                       : static_cast<double>((device.*member).value_or(0));
        };
        double best = 0;
        for (const Board* other : like) best = std::max(best, value_of(other));
        const Source source = (chart.device_of(board).*member).source();
        if (source.kind != SourceKind::catalog) judge(figure, value_of(&board), source, best, rated);
    }

    // Of versions that are as common, the first counts as the usual one.
    void compare_firmware() const {
        const auto sharers = [&](const Board* one) {
            return one->firmware ? std::ranges::count(like, one->firmware, &Board::firmware) : 0;
        };
        const Board* usual = *std::ranges::max_element(like, {}, sharers);
        if (board.firmware && board.firmware != usual->firmware)
            chart.add(
                board.places,
                finding(Weight::note, Concern::firmware,
                        text::format("its firmware is {}, where its like has {}", text::quoted(*board.firmware),
                                     text::quoted(usual->firmware.value_or(""))),
                        "the version of its video BIOS", "Ask the machine's maker for one version on all of them."));
    }
};

// The device has its own bandwidth in place of the rating only where the two differ.
double rated_bandwidth(const Device& device) {
    const bool is_its_own = device.bandwidth_bytes_per_s.source().kind == SourceKind::derived;
    if (!is_its_own || !device.product || device.product.source().kind != SourceKind::catalog) return 0;
    return lookup(*device.product).bandwidth_bytes_per_s.value_or(0);
}

}  // namespace

void compare_with_like(Chart& chart, const Board& board) {
    const Device& device = chart.device_of(board);
    if (!answers(device) || device.kind == Kind::integrated || device.kind == Kind::virtual_gpu) return;
    const Comparison with{chart, board};
    // Small boards, and those that rate a range of clocks, are set up as their makers choose.
    const bool is_rated = device.clock_mhz.source().kind == SourceKind::catalog && device.ranges.empty();
    const bool is_large = is_rated && device.devices_per_board == 1 && device.power_w.value_or(0) >= 250;
    with.compare(top_clock, &Device::max_clock_mhz, is_rated ? device.clock_mhz.value_or(0) : 0);
    with.compare(top_clock, &Device::board_clock_mhz);
    with.compare(bandwidth, &Device::bandwidth_bytes_per_s, rated_bandwidth(device));
    with.compare(memory_clock, &Device::memory_clock_mhz);
    if (!device.misfits) with.compare(memory, &Device::memory_bytes);
    with.compare(power, &Device::power_limit_w, is_large ? *device.power_w : 0);
    with.compare(slot_width, &Device::pcie_max_width);
    with.compare(slot_speed, &Device::pcie_max_generation);
    // The modules of a baseboard are flashed together. Healthy cards differ, as do the GPUs of one card.
    if (device.link_needs_bridge == false && device.devices_per_board == 1) with.compare_firmware();
}

}  // namespace gpuspec::doctor
