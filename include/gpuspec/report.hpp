// Detection, and what it returns.
//
//     const gpuspec::Report report = gpuspec::detect();
//     for (const gpuspec::Device& gpu : report.devices)
//         std::cout << gpu.label() << ": " << gpu.reason.value_or("ready") << '\n';
//     if (const auto gpu = gpuspec::device("cuda:0")) std::cout << "cuda:0 is " << gpu->label() << '\n';
#pragma once

#include "gpuspec/board.hpp"
#include "gpuspec/helper_folder.h"

namespace gpuspec {

/// How to detect.
struct Options {
    std::string root = {};      ///< Read this tree in place of `/`, and load no driver.
    std::string from = {};      ///< Replay this capture file in place of the machine.
    std::string catalog = {};   ///< A catalog file that adds or corrects products. Default: `GPUSPEC_CATALOG`.
    Names probes = {};          ///< Run just these. Naming a driver probe also lets it wake a sleeping GPU.
    double timeout_s = 10;      ///< One deadline for all driver probes.
    std::string helper = {};    ///< The `gpuspec` executable, which hosts the driver probes.
    bool in_process = false;    ///< Load vendor libraries into this process: no deadline, and fork() may break.
    bool try_runtimes = false;  ///< Start CUDA even where that adds no figure, and fail its GPUs if it cannot start.
    bool survey = false;        ///< Also ask about links and health, which can be slow. It has a deadline of its own.
};

/// How a probe fared. `absent` means that its library or its files are not there.
enum class ProbeStatus : unsigned char { ok, absent, skipped, denied, failed, crashed, timed_out };
GPUSPEC_SPELL(ProbeStatus, "ok", "absent", "skipped", "denied", "failed", "crashed", "timed_out")

// clang-format off
#define GPUSPEC_PROBE_RESULT_MEMBERS(X) \
    X(std::string, name, plain, "pci, nvml, cuda, ...") \
    X(ProbeStatus, status, plain, "How it fared") \
    X(std::string, detail, plain, "What it found, or why it found nothing") \
    X(std::string, remedy, plain, "Set where the status may keep a GPU from being used or described")
// clang-format on
/// How one source of facts fared.
struct ProbeResult {
    GPUSPEC_MEMBERS(GPUSPEC_PROBE_RESULT_MEMBERS)
};

/// A machine's GPUs and host.
struct Report {
    Host host;                        ///< Its processor and memory.
    std::vector<Device> devices;      ///< Every GPU present, usable or not, by PCI address and then partition.
    std::vector<ProbeResult> probes;  ///< How each source of facts fared.
    std::vector<Board> boards = {};   ///< Empty without `Options::survey`.

    /// The first runtime with a visible device: discrete before integrated, then in the order of `Runtime`.
    std::optional<Runtime> main_runtime() const;

    /// The main runtime's visible devices, by ordinal.
    std::vector<Device> visible() const;

    /// The device that an ordinal, `cuda:1`, a PCI address or a UUID prefix means, or nullptr if there is none.
    /// Throws InputError for any other text, and NoAnswer if it fits several devices.
    const Device* find(std::string_view selector) const;
};

/// Looks afresh at this machine. No GPU is a normal answer; only bad options throw (InputError).
Report detect(const Options& options = {});

/// The probes' raw answers, with a survey's and without host name, user name or real UUIDs, for `Options::from`.
std::string capture(const Options& options = {});

/// The main runtime's visible devices. A detection without faults is remembered for each value of the masks.
std::vector<Device> devices();

/// The device that `cuda:N`, `xla:N` or the like means in this process; remembered like `devices()`.
std::optional<Device> device(int ordinal = 0);
std::optional<Device> device(std::string_view selector);

/// Why GPUs cannot be used, or run below their rating, in plain words. Links and health need a report with a survey.
std::vector<Finding> diagnose(const Report& report);

/// The library's version, such as `0.1.0`.
std::string_view version();

}  // namespace gpuspec
