// The findings about one report, while they are gathered.
#pragma once

#include "gpuspec/report.hpp"
#include "model/survey.hpp"

namespace gpuspec::doctor {

struct Chart {
    explicit Chart(const Report& report);
    Chart(Chart&&) = default;  ///< A copy would point to the other's boards.

    const Report& report;
    std::vector<Board> boards;
    std::vector<Finding> findings;

    const Device& device_of(const Board& board) const { return report.devices[board.places[0]]; }

    /// The boards that should be its equal, itself among them: the same product, from the same maker, and answering.
    const std::vector<const Board*>& like(const Board& board) const { return like_[&board - boards.data()]; }

    /// Devices of one model that have the same fault share a finding.
    void add(std::span<const std::size_t> places, Finding finding);

    /// Its first finding with one of these concerns, or nullptr.
    Finding* find(std::size_t place, std::initializer_list<Concern> concerns);

private:
    std::vector<std::vector<const Board*>> like_;
};

/// Whether its driver describes it, even if a mask hides it.
bool answers(const Device& device);

/// What the drivers call a fault, links that are down or slow, and lowered power limits.
void examine_health(Chart& chart, const Board& board);

/// How it falls short of its like or of its rating.
void compare_with_like(Chart& chart, const Board& board);

/// All of the above, and why devices cannot be used.
Chart examine(const Report& report);

}  // namespace gpuspec::doctor
