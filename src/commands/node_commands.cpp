// doctor and topo.
#include <algorithm>

#include "commands/context.hpp"
#include "doctor/output.hpp"
#include "gpuspec/doctor.hpp"
#include "gpuspec/topology.hpp"

namespace gpuspec::cli {
namespace {

Acceptance examine_machine(const Context& context) {
    Options options = context.options();
    if (context.has("--measure") || context.has("--seconds"))
        return test_machine(options, context.seconds("--seconds").value_or(MeasureOptions().seconds),
                            [&](const MeasureOptions& load) { return context.measure(load); });
    options.survey = options.try_runtimes = true;
    Acceptance result{detect(options)};
    result.findings = diagnose(result.report);
    return result;
}

int run_doctor(const Context& context) {
    const Acceptance result = examine_machine(context);
    context.print(context.json() ? to_json(result.findings) : to_text(result, context.style()));
    const bool fails =
        context.has("--check") ? !result.findings.empty() : std::ranges::any_of(result.findings, &Finding::blocks_use);
    return fails ? 1 : 0;
}

int run_topo(const Context& context) {
    Options options = context.options();
    options.survey = true;
    const Report report = detect(options);
    context.note_faults(report);
    const Topology map = topology(report);
    if (!context.has("--svg") || !context.write_as("SVG", to_svg(map))) context.show(map);
    return 0;
}

}  // namespace

void add_node_commands(Commands& commands) {
    commands.add({
        {"doctor",
         "Why a GPU cannot be used or is unwell, and what to do",
         {{"--check", "", "Exit with 1 on any finding"},
          {"--measure", "", "Also load every GPU at once, and copy between each pair"},
          {"--seconds", "S", "The length of each of the two loads (default: 10); implies --measure"}},
         run_doctor,
         {output::Diagnosis::shape}},
        {"topo",
         "How the GPUs reach each other, and at what rates",
         {Option{"--svg", "FILE", "Draw the machine; - is standard output"}.to_write()},
         run_topo,
         {Topology::shape}},
    });
}

}  // namespace gpuspec::cli
