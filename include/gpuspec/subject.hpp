// What a question is about, as every interface lets its user say it.
//
//     const gpuspec::Subject subject = gpuspec::subject_called("A100");  // or {.chip = "A100"}, {.device = "cuda:1"}
//     assert(gpuspec::can_run({"8.0;9.0+PTX"}, subject).runs);
//     assert(!gpuspec::require(subject, {"fp8_mma"}).met);
#pragma once

#include "gpuspec/analysis.hpp"
#include "gpuspec/cluster.hpp"

namespace gpuspec {

/// A device, a product or an architecture. Give at most one of the first four members. With none, the subject is
/// device 0, or, for a gate and for targets, every visible GPU. A function that takes one throws InputError for more
/// than one subject, and NoAnswer if there is none such.
struct Subject {
    std::string device = {};          ///< As for `Report::find`.
    std::string chip = {};            ///< A product's name. An ambiguous one has what its candidates agree on.
    std::string arch = {};            ///< As for `find_arch`.
    std::optional<Device> held = {};  ///< One that the caller has already.

    /// The figures come from these, among which `device` chooses.
    std::optional<Measurements> measured = {};
    /// How to detect, and the catalog. Without them a detection is remembered, as by `device()`.
    std::optional<Options> options = {};
    /// These replace the subject's. Where they are all that a question needs and nothing is named, no device is looked
    /// for.
    Roofs roofs = {};

    /// Whether one of the first four is given.
    bool is_named() const { return !device.empty() || !chip.empty() || !arch.empty() || held; }
    /// The catalog of `options`, if any.
    std::string catalog() const { return options ? options->catalog : ""; }
};

/// Text that may be any of the three: a product before an architecture, and that before a selector. A number under
/// 1000 is an ordinal, so 4090 and 9.0 are none.
Subject subject_called(std::string_view text);

/// The subject's figures.
Device find_device(const Subject& subject);
/// The subject's architecture.
const Arch& lookup_arch(const Subject& subject);
/// Whether code that was built for these targets runs on the subject.
Compatibility can_run(const Names& targets, const Subject& subject);
/// What to compile for. Here `chip` and `arch` may both be given, each as a list with commas.
Targets subject_targets(const Subject& subject, const TargetOptions& options = {});
/// A gate starts the runtimes (`Options::try_runtimes`), so that it passes no GPU that a job could not use.
Verdict require(const Subject& subject, const Names& conditions);
/// A job on several devices, with no subject named, runs on the first visible ones, which must have one peak.
Utilisation mfu(const Subject& subject, const Workload& workload);

}  // namespace gpuspec
