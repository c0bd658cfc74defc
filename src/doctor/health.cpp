// What a survey shows of one board.
#include <algorithm>

#include "doctor/chart.hpp"
#include "model/boards.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace gpuspec::doctor {
namespace {

bool has_links(const Board* board) {
    return board->links_up > 0 || std::ranges::any_of(board->routes, is_vendor_link, &Route::via);
}

// A card may have no bridge, and a guest may have none of its GPU's links or only those to its other GPUs. But a guest
// with eight GPUs has the whole baseboard.
bool should_have_links(const Chart& chart, const Board& board) {
    constexpr std::size_t baseboard = 8;
    const Device& device = chart.device_of(board);
    const auto& like = chart.like(board);
    if (device.link_needs_bridge != false || like.size() < 2) return false;
    return std::ranges::any_of(like, has_links) ||
           (board.links_up == 0 && (board.links_all_shown || like.size() >= baseboard));
}

// How many links it should have, where that can be told.
int links_due(const Chart& chart, const Board& board) {
    int most = 0;
    for (const Board* other : chart.like(board)) most = std::max(most, other->links_up.value_or(0));
    const auto rated = chart.device_of(board).link_count;
    if (board.links_to_switch > 0) return rated.value_or(most);
    return rated && (board.links_all_shown || most == *rated) ? *rated : 0;
}

void examine_links(Chart& chart, const Board& board) {
    const Device& device = chart.device_of(board);
    if (!board.links_asked || board.links_unused || chart.find(board.places[0], {Concern::link, Concern::fabric}))
        return;
    const auto add = [&](std::string problem, std::string evidence) {
        chart.add(
            board.places,
            finding(
                Weight::degraded, Concern::link, std::move(problem), std::move(evidence),
                device.link_needs_bridge == true
                    ? "Check that every bridge is fitted and seated."
                    : "Reset the GPUs or reboot. If it stays so, have the GPU reseated or the baseboard replaced."));
    };
    const auto each = rated_link_rate(device);
    if (!has_links(&board)) {
        if (should_have_links(chart, board))
            add("none of its links to other GPUs is up, so their traffic takes PCIe",
                "its driver shows no link that is up");
    } else if (const int due = links_due(chart, board); board.links_up && *board.links_up < due) {
        add(text::format("{} of its {} links to other GPUs {} down", due - *board.links_up, due,
                         due - *board.links_up == 1 ? "is" : "are"),
            text::format("its driver shows {} that are up", *board.links_up));
    } else if (each && board.link_rate_bytes_per_s && *board.link_rate_bytes_per_s < 0.9 * *each) {
        add(text::format("a link to other GPUs runs at {}, under its rated {}",
                         bandwidth_text(*board.link_rate_bytes_per_s), bandwidth_text(*each)),
            "the speed that its driver gives");
    }
}

void examine_power(Chart& chart, const Board& board) {
    const auto& usual = chart.device_of(board).power_limit_w;
    if (!usual || !board.enforced_power_w || *board.enforced_power_w >= 0.97 * *usual) return;
    chart.add(
        board.places,
        finding(Weight::degraded, Concern::power,
                text::format("its power is limited to {:.0f} W, under its default of {} W", *board.enforced_power_w,
                             *usual),
                text::format("the limit in force, against {}", usual.source().detail),
                "If that is not the site's choice, raise the limit with the vendor's tool, and check the BMC's cap."));
}

}  // namespace

void examine_health(Chart& chart, const Board& board) {
    // A fabric that keeps the runtime from starting is already the reason why the device cannot be used.
    const bool is_failed = chart.device_of(board).state == State::failed;
    for (const Finding& fault : board.faults)
        if (!is_failed || fault.concern != Concern::fabric) chart.add(board.places, fault);
    if (!answers(chart.device_of(board))) return;
    examine_links(chart, board);
    examine_power(chart, board);
}

}  // namespace gpuspec::doctor
