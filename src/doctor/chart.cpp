#include "doctor/chart.hpp"

#include <algorithm>
#include <map>

#include "model/boards.hpp"
#include "model/text.hpp"
#include "model/totals.hpp"

namespace gpuspec::doctor {

bool answers(const Device& device) { return device.state == State::ready || device.state == State::hidden; }

Chart::Chart(const Report& report) : report(report), boards(boards_of(report)) {
    const auto make_of = [&](const Board& board) {
        const Device& device = device_of(board);
        return text::format("{} {} {}", device.pci_id.value_or(""), device.pci_subsystem.value_or(""), device.label());
    };
    std::map<std::string, std::vector<const Board*>> by_make;
    for (const Board& board : boards)
        if (answers(device_of(board))) by_make[make_of(board)].push_back(&board);
    for (const Board& board : boards) like_.push_back(by_make[make_of(board)]);
}

void Chart::add(std::span<const std::size_t> places, Finding finding) {
    const Device& device = report.devices[places[0]];
    const std::string model = model_of(device);
    const auto same = std::ranges::find_if(findings, [&](const Finding& other) {
        return other.problem == finding.problem && other.remedy == finding.remedy &&
               other.subject.starts_with(model + " at ");
    });
    if (same == findings.end() || !device.pci_address) {
        finding.subject = model + (device.pci_address ? " at " + *device.pci_address : "");
        finding.places.assign(places.begin(), places.end());
        return findings.push_back(std::move(finding));
    }
    if (!text::contains(same->subject, *device.pci_address)) same->subject += ", " + *device.pci_address;
    if (same->evidence != finding.evidence && !same->evidence.starts_with(finding.evidence + ";"))
        same->evidence += text::format("; at {}, {}", *device.pci_address, finding.evidence);
    for (const std::size_t place : places)
        if (std::ranges::count(same->places, place) == 0) same->places.push_back(place);
}

Finding* Chart::find(std::size_t place, std::initializer_list<Concern> concerns) {
    const auto found = std::ranges::find_if(findings, [&](const Finding& one) {
        return std::ranges::count(one.places, place) > 0 && std::ranges::count(concerns, one.concern) > 0;
    });
    return found == findings.end() ? nullptr : &*found;
}

}  // namespace gpuspec::doctor
