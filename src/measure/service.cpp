// The helper process's side of a measurement.
#include <thread>

#include "measure/backend.hpp"
#include "measure/figures.hpp"
#include "measure/harness.hpp"
#include "model/json.hpp"
#include "model/shape.hpp"
#include "model/text.hpp"
#include "os/files.hpp"

namespace gpuspec::measuring {
namespace {

using namespace std::chrono_literals;

// A GPU's burst is over before its power cap acts. A CPU shares its time, so it needs more of it.
constexpr Pace gpu_burst{0.002, 0, 0.02}, cpu_burst{0.01, 0.05, 0.2};
// An idle GPU takes this long to raise its clocks.
constexpr double wake_up_s = 0.15;

// Under a container's limit, or where the system does not say what is free, half is taken to be in use.
std::uint64_t host_free_bytes(const Request& request) {
    const std::uint64_t half = request.host_bytes ? request.host_bytes / 2 : std::uint64_t{2} << 30;
    const std::string memory = os::read_start("/proc/meminfo").value_or("");
    for (const auto line : text::split(memory, '\n'))
        if (line.starts_with("MemAvailable:"))
            return std::min<std::uint64_t>(half, text::leading_integer(line.substr(13)).value_or(0) << 10);
    return half;
}

// A driver's load figure trails by up to a second, and may still show the run before this one.
std::string lasting_work(const Sensors& sensors, unsigned caller) {
    const auto patience = os::Clock::now() + 1200ms;
    std::string work;
    while (!(work = work_in(sensors.use(), caller)).empty() && os::Clock::now() < patience)
        std::this_thread::sleep_for(100ms);
    return work;
}

Pace pace_for(const Request& request, const FoundDevice& device, std::string_view figure, bool is_first) {
    if (request.sustained_s > 0 && type_of(figure).rating != Rating::none)
        return {0.02, request.sustained_s / 2, request.sustained_s / 2, usual_launches};
    Pace pace = device.is_cpu ? cpu_burst : gpu_burst;
    if (is_first) pace.warm_up_s = wake_up_s;
    return pace;
}

void send(const SendLine& send_line, const char* key, Json value) { send_line(dump({{key, std::move(value)}}, false)); }

void take_figures(const Request& request, const FoundDevice& device, const Sensors& sensors,
                  const SendLine& send_line) {
    const auto plans = device.open();
    Names offered(plans.size());
    std::ranges::transform(plans, offered.begin(), &Plan::figure);
    send(send_line, "offered", offered);
    std::vector<std::pair<std::vector<Plan>, Pace>> steps;
    double planned_s = 0, done_s = 0;
    for (const auto& figure : request.figures) {
        std::vector<Plan> candidates;
        std::ranges::copy_if(plans, std::back_inserter(candidates),
                             [&](const Plan& plan) { return plan.figure == figure; });
        if (candidates.empty()) continue;
        steps.emplace_back(std::move(candidates), pace_for(request, device, figure, steps.empty()));
        planned_s += steps.back().second.total_s();
    }
    for (const auto& step : steps) {
        const auto on_progress = [&](double fraction) {
            send(send_line, "progress",
                 {{"figure", step.first.front().figure},
                  {"fraction", (done_s + std::min(fraction, 1.0) * step.second.total_s()) / planned_s}});
        };
        on_progress(0);
        const Harness harness{step.second, request.sustained_s > 0 ? Data::random : Data::zeros, sensors.read,
                              on_progress};
        const Figure figure = harness.measure(step.first);
        send_line(json_text({{"figure", shaped(figure)}}, false));
        if (figure.failed) return;
        done_s += step.second.total_s();
    }
}

}  // namespace

void serve_request(const Names& arguments, const SendLine& send_line) {
    const auto end = [&](MeasureStatus status, const std::string& detail) {
        send(send_line, "end", {{"status", to_string(status)}, {"detail", detail}});
    };
    try {
        const auto request = Request::from_arguments(arguments);
        const auto device = backend_named(request.api).find(request, host_free_bytes(request));
        const auto sensors = sensors_of(device.uuid, device.pci_address);
        send(send_line, "device",
             {{"name", device.name},
              {"uuid", device.uuid},
              {"pci_address", device.pci_address},
              {"power_limit_w", sensors.power_limit_w.value_or(0)}});
        if (const auto work = request.force ? "" : lasting_work(sensors, request.caller); !work.empty())
            return end(MeasureStatus::busy, work);
        take_figures(request, device, sensors, send_line);
        end(MeasureStatus::ok, "");
    } catch (const std::exception& error) {
        end(MeasureStatus::failed, error.what());
    }
}

}  // namespace gpuspec::measuring
