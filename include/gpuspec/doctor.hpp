// The whole acceptance test of a machine. `diagnose(report)`, in report.hpp, is the part that runs no kernel.
//
//     const gpuspec::Acceptance test = gpuspec::test_machine({}, 0.5);  // a short load; the default is 10 s
//     for (const gpuspec::Finding& finding : test.findings) std::cerr << finding.problem << '\n';
#pragma once

#include "gpuspec/measure.hpp"

namespace gpuspec {

/// What `diagnose(report)` finds, and each GPU or link that the measurements show to be wrong or slow.
std::vector<Finding> diagnose(const Report& report, const Measurements& measurements);

/// What `test_machine` saw.
struct Acceptance {
    Report report;                  ///< With a survey, from after the load, which may have brought faults out.
    Measurements measurements;      ///< Of the load and the copies.
    std::vector<Finding> findings;  ///< One for each fault; none on a healthy machine.
};

/// Loads every GPU at once, for `seconds` with arithmetic and as long with memory traffic, and copies between each
/// pair. `run` stands in for `measure`, to add progress or a way to cancel. Throws InputError.
Acceptance test_machine(Options detection = {}, double seconds = MeasureOptions().seconds,
                        const std::function<Measurements(const MeasureOptions&)>& run = {});

/// What `gpuspec doctor --measure` prints.
std::string to_text(const Acceptance& acceptance, Style style = {});

}  // namespace gpuspec
