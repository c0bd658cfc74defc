// What a device really delivers. This is the only part of gpuspec that runs kernels.
//
//     const gpuspec::Measurements measured = gpuspec::measure({.only = {"bf16"}});
//     if (const auto flops = measured.results[0].value("bf16")) std::cout << *flops / 1e12 << " TFLOP/s\n";
//     for (const std::string& problem : gpuspec::check(measured)) std::cerr << problem << '\n';
#pragma once

#include <functional>

#include "gpuspec/members.hpp"
#include "gpuspec/output.hpp"

namespace gpuspec {

/// What a figure's value is in.
enum class Quantity : unsigned char { ops_per_s, bytes_per_s, seconds };
GPUSPEC_SPELL(Quantity, "ops_per_s", "bytes_per_s", "seconds")

/// How a device's run ended. A `busy` GPU was in use, and was left alone.
enum class MeasureStatus : unsigned char { ok, busy, failed, interrupted };
GPUSPEC_SPELL(MeasureStatus, "ok", "busy", "failed", "interrupted")

// clang-format off
#define GPUSPEC_FIGURE_MEMBERS(X) \
    X(std::string, name, plain, "Such as bf16_matrix, read or l2_latency") \
    X(Quantity, quantity, plain, "What the value is") \
    X(std::optional<double>, value, plain, "Unknown if it could not be taken; `note` then says why") \
    X(std::optional<double>, rated, plain, "The data sheet's figure") \
    X(double, spread, plain, "From the 10th to the 90th percentile of the launches, as a fraction of their median") \
    X(int, samples, plain, "How many launches were timed") \
    X(double, duration_s, plain, "How long they took") \
    X(std::string, kernel, plain, "What ran") \
    X(std::string, data, plain, "The operands: zeros, random or none") \
    X(bool, failed, plain, "Whether the result was wrong, or the kernel or the driver failed") \
    X(bool, fastest, plain, "False where the device may have a faster instruction, so that `rated` is no yardstick", true) \
    X(std::string, note, plain, "What else a reader must know") \
    X(std::optional<double>, clock_mhz, plain, "The clock during the launches that make the value") \
    X(std::optional<double>, power_w, plain, "The power drawn, in sustained runs") \
    X(std::optional<Names>, throttle_reasons, plain, "Why the clock was held back") \
    X(std::optional<double>, per_clock, plain, "The whole device's operations or bytes in a cycle, or a latency in cycles") \
    X(std::optional<double>, rated_per_clock, plain, "The rated operations in a cycle, which throttling does not lower")

#define GPUSPEC_PEER_COPY_MEMBERS(X) \
    X(std::string, to, plain, "The other device's selector") \
    X(std::optional<Via>, via, plain, "The way there, as in a topology") \
    X(std::optional<double>, value, plain, "Bytes a second in that direction; unknown if `note` says why") \
    X(std::optional<double>, rated, plain, "What the links that are up are rated for") \
    X(bool, failed, plain, "Whether the bytes arrived wrong, or the driver failed") \
    X(std::string, note, plain, "What else a reader must know")

#define GPUSPEC_MEASUREMENT_MEMBERS(X) \
    X(std::string, device, plain, "The driver's name for it") \
    X(std::string, api, plain, "cuda, opencl or cpu") \
    X(std::string, selector, plain, "What the choice of a device to measure calls it") \
    X(std::optional<std::string>, product, plain, "As in Device") \
    X(std::optional<std::string>, uuid, plain, "As in Device") \
    X(std::optional<std::string>, pci_address, plain, "As in Device") \
    X(std::optional<std::string>, driver_version, plain, "As in Device") \
    X(std::optional<double>, rated_power_w, plain, "The board's rated power") \
    X(std::optional<double>, power_limit_w, plain, "The limit during the run") \
    X(bool, sustained, plain, "Whether the run was a sustained one") \
    X(MeasureStatus, status, plain, "How the run ended") \
    X(std::string, detail, plain, "Why the status is not ok") \
    X(std::vector<Figure>, figures, plain, "Each figure, with its conditions") \
    X(Names, only, plain, "What was asked for, if not everything") \
    X(Names, vector_types, plain, "The types for which the device has no matrix unit that is faster than its vector unit") \
    X(std::vector<PeerCopy>, peers, plain, "Copies from this device to each other one")
// clang-format on

/// One measured figure, with the conditions that it was taken under.
struct Figure {
    GPUSPEC_MEMBERS(GPUSPEC_FIGURE_MEMBERS)
};

/// A measured copy from one GPU to another.
struct PeerCopy {
    GPUSPEC_MEMBERS(GPUSPEC_PEER_COPY_MEMBERS)
};

/// One device's figures.
struct Measurement {
    GPUSPEC_MEMBERS(GPUSPEC_MEASUREMENT_MEMBERS)

    /// The figure of that name, or nullptr. A bare type, such as `bf16` or `sparse_bf16`, finds the figure of the unit
    /// that gives `Device::peak`.
    const Figure* find(std::string_view name) const;
    /// That figure's value; unknown if it was not taken.
    std::optional<double> value(std::string_view name) const;
};

/// What `measure` found.
struct Measurements {
    Host host;                         ///< The machine that it ran on.
    std::vector<Measurement> results;  ///< One for each device.

    /// Whether every device was measured to the end, with right results.
    bool ok() const;
};

/// Where a run has got to.
struct MeasureProgress {
    std::string_view device, figure;  ///< What is being measured now.
    double fraction;                  ///< Of this device's run.
};

/// What to measure, and how.
struct MeasureOptions {
    std::string device = {};  ///< As for `Report::find`, or `cpu` or `opencl:N`. Default: 0.
    bool all = false;         ///< Every GPU that is not masked: in turn, or all at once if `sustained`.
    Names only = {};          ///< Just these figures, or the peaks of these types.
    bool sustained = false;   ///< Random operands, for long enough to reach the power limit.
    double seconds = 10;      ///< For each sustained figure.
    bool force = false;       ///< Also measure a GPU that is in use.
    std::function<void(const MeasureProgress&)> on_progress = {};  ///< Called as the run goes on.
    std::function<bool()> cancelled = {};  ///< Polled. Once true, the run ends at once with what it has.
    bool links = false;  ///< With `all`, copy between each pair of CUDA GPUs even though `only` is given.
};

/// Runs the kernels in a helper process. Throws InputError for bad options, and NoAnswer if there is no such device.
Measurements measure(const MeasureOptions& options = {}, const Options& detection = {});

/// Every figure: each unit's rates (`bf16_vector`, `bf16_matrix`, `sparse_bf16_matrix`); read, write, copy; l1, l2, l3;
/// host_to_device, device_to_host; l1_latency, l2_latency, l3_latency, memory_latency; launch.
Spellings figure_names();

/// What `check` compares with, besides the ratings.
struct CheckOptions {
    const Measurements* baseline = nullptr;  ///< Earlier measurements, if any.
    double tolerance = 0.1;                  ///< How far under the baseline a figure may be.
};

/// One sentence for each figure that is well under what is healthy, worse than the baseline's or not compared with it,
/// and for each device that was not measured or has nothing to be judged by. None means that all is well.
Names check(const Measurements& measurements, const CheckOptions& options = {});

/// What `gpuspec measure --json` prints. `problems` is what `check` gave, if it ran.
std::string to_json(const Measurements& measurements, const std::optional<Names>& problems = {});
/// What `gpuspec measure` prints.
std::string to_text(const Measurements& measurements, Style style = {});

/// Reads what `to_json` wrote. Throws an InputError that names `origin`.
Measurements measurements_from_json(std::string_view json, std::string_view origin = "the measurements");
/// The same from a file.
Measurements read_measurements(const std::string& path);

}  // namespace gpuspec
