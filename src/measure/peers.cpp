#include "measure/peers.hpp"

#include "gpuspec/topology.hpp"
#include "measure/backend.hpp"
#include "measure/harness.hpp"
#include "model/facts.hpp"
#include "model/shape.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace gpuspec::measuring {
namespace {

// Copy engines reach about 90% of a link's rating, and Azure's health checks ask for 74% on an H100. Over PCIe the rate
// depends too much on the processor to be judged.
constexpr double least_of_link = 0.7;

bool is_slow(const PeerCopy& copy) {
    return copy.via && is_vendor_link(*copy.via) && copy.value && copy.rated &&
           *copy.value < least_of_link * *copy.rated;
}

// Runs the helper, and fills the copies in the order in which they come.
void take_copies(const std::vector<PeerCopy*>& copies, const Job& job, const MeasureOptions& options,
                 const std::string& helper) {
    constexpr std::chrono::seconds patience{60};
    std::size_t done = 0;
    bool is_cancelled = false;
    auto last_heard = os::Clock::now();
    const auto on_line = [&](std::size_t, std::string_view line) {
        Figure figure;
        read_json_text(line, Figure::shape(), &figure);
        PeerCopy& copy = *copies[done++];
        std::tie(copy.value, copy.failed, copy.note) = std::tie(figure.value, figure.failed, figure.note);
        last_heard = os::Clock::now();
        if (options.on_progress)
            options.on_progress(
                {"Each pair of GPUs", "links", static_cast<double>(done) / static_cast<double>(copies.size())});
        // After a few failures the driver is likely stuck, and each further copy would wait for it.
        constexpr int most_failures = 4;
        return done < copies.size() && std::ranges::count(copies, true, &PeerCopy::failed) < most_failures;
    };
    const auto give_up = [&] {
        is_cancelled = options.cancelled && options.cancelled();
        return is_cancelled || os::Clock::now() - last_heard > patience;
    };
    const auto ending = run_jobs(helper, {job}, os::Clock::time_point::max(), on_line, give_up).front();
    if (done == copies.size() || is_cancelled || (done > 0 && copies[done - 1]->failed)) return;
    copies[done]->failed = true;
    copies[done]->note =
        ending.detail.empty() ? "the driver did not answer" : "the helper process died: " + ending.detail;
}

struct BadCopy {
    std::size_t from, to;
    const PeerCopy* copy;

    bool involves(std::size_t result) const { return from == result || to == result; }
};

std::vector<BadCopy> bad_copies(const std::vector<Measurement>& results) {
    std::vector<BadCopy> bad;
    for (std::size_t from = 0; from < results.size(); ++from)
        for (const PeerCopy& copy : results[from].peers)
            if (const auto to = std::ranges::find(results, copy.to, &Measurement::selector);
                to != results.end() && (copy.failed || is_slow(copy)))
                bad.push_back({from, static_cast<std::size_t>(to - results.begin()), &copy});
    return bad;
}

std::string describe_worst(const BadCopy& worst, std::size_t count, const std::vector<Measurement>& results) {
    const PeerCopy& copy = *worst.copy;
    const std::string how = copy.failed
                                ? "failed: " + copy.note
                                : text::format("ran at {}, {} of the link's {}", bandwidth_text(copy.value.value_or(0)),
                                               percent_text(copy.value.value_or(0) / copy.rated.value_or(1)),
                                               bandwidth_text(copy.rated.value_or(0)));
    return text::format("the copy from {} to {} {}{}", results[worst.from].selector, copy.to, how,
                        count > 1 ? text::format("; {} of its copies were bad", count) : "");
}

}  // namespace

void serve_peers(const Names& arguments, const SendLine& send_line) try {
    std::vector<Request> requests;
    for (const std::string& argument : arguments) requests.push_back(Request::from_arguments({argument}));
    // The warm-up wakes a link that has gone to sleep.
    const Harness harness{{0.004, 0.01, 0.02}, Data::random};
    const auto plan_copies = backend_named(requests.at(0).api).peer_plans;
    for (const Plan& plan : plan_copies ? plan_copies(requests) : std::vector<Plan>()) {
        const Figure figure = harness.measure({&plan, 1});
        send_line(json_text(shaped(figure), false));
    }
} catch (const std::exception& error) {
    send_line(json_text(shaped(Figure{.failed = true, .note = error.what()}), false));
}

void measure_peers(std::vector<Measurement>& results, const std::vector<Subject>& subjects, const Report& report,
                   const MeasureOptions& options, const std::string& helper) {
    Job job{std::string(peer_service.name)};
    std::vector<std::size_t> members;
    for (std::size_t i = 0; i < results.size(); ++i) {
        const Device* gpu = subjects[i].device;
        if (!gpu || is_part(*gpu) || results[i].status != MeasureStatus::ok ||
            !backend_named(results[i].api).peer_plans)
            continue;
        members.push_back(i);
        job.arguments.push_back(subjects[i].request.job().arguments[0]);
    }
    if (members.size() < 2) return;

    const Topology map = topology(report);
    const auto place_of = [&](std::size_t i) {
        return static_cast<std::size_t>(subjects[i].device - report.devices.data());
    };
    std::vector<PeerCopy*> copies;
    for (const std::size_t from : members) {
        for (const std::size_t to : members)
            if (const Pair* pair = map.find(place_of(from), place_of(to)))
                results[from].peers.push_back({.to = results[to].selector,
                                               .via = pair->via,
                                               .rated = pair->bandwidth_bytes_per_s,
                                               .note = "not tried"});
        for (PeerCopy& copy : results[from].peers) copies.push_back(&copy);
    }
    take_copies(copies, job, options, helper);
    if (!options.cancelled || !options.cancelled()) return;
    results.back().status = MeasureStatus::interrupted;
    results.back().detail = "stopped before the end";
}

std::vector<PeerFault> peer_faults(const Measurements& measurements) {
    const auto& results = measurements.results;
    std::vector<PeerFault> faults;
    for (auto bad = bad_copies(results); !bad.empty();) {
        std::vector<std::size_t> counts(results.size());
        for (const BadCopy& one : bad) ++counts[one.from], ++counts[one.to];
        const auto culprit = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
        const auto gravity = [&](const BadCopy& one) {
            return std::tuple(one.involves(culprit), one.copy->failed, -one.copy->value.value_or(0));
        };
        const BadCopy worst = std::ranges::max(bad, {}, gravity);
        faults.push_back({culprit, worst.copy->failed, describe_worst(worst, counts[culprit], results)});
        std::erase_if(bad, [&](const BadCopy& one) { return one.involves(culprit); });
    }
    return faults;
}

}  // namespace gpuspec::measuring
