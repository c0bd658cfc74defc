#include "commands/context.hpp"

#include <algorithm>
#include <utility>

#include "model/amounts.hpp"
#include "model/text.hpp"
#include "os/files.hpp"

namespace gpuspec::cli {
namespace {

[[noreturn]] void reject(const Context& context, std::string_view option, std::string_view wanted) {
    throw InputError(
        text::format("{} takes {}, not {}", context.spelled(option), wanted, text::quoted(context.text(option))));
}

template <class T>
std::optional<T> parsed(const Context& context, std::string_view option, T (*parse)(std::string_view)) try {
    return context.has(option) ? std::optional(parse(context.text(option))) : std::nullopt;
} catch (const InputError& error) {
    throw InputError(text::format("{}: {}", context.spelled(option), error.what()));
}

}  // namespace

int Context::run(const Command& command) try {
    check_outputs(command);
    return command.run(*this);
} catch (const NoAnswer& answer) {
    note(answer.what());
    if (json()) print(json_text({{"error", shaped(std::string(answer.what()))}}));
    return 1;
}

void Context::check_outputs(const Command& command) const {
    const auto is_given_output = [&](const Option& each) {
        return each.path == Option::Path::written && has(each.name);
    };
    if (std::ranges::none_of(command.options, is_given_output)) return;
    Names inputs{os::environment_variable("GPUSPEC_CATALOG").value_or("")};
    for (const auto options : {global_options(), std::span(command.options)})
        for (const Option& option : options)
            if (option.path == Option::Path::read) std::ranges::copy(texts(option.name), std::back_inserter(inputs));
    for (const Option& output : command.options)
        for (const std::string& input : inputs)
            if (is_given_output(output) && os::would_replace(text(output.name), input))
                throw InputError(text::format("{} is also an input, which {} would replace",
                                              text::quoted(text(output.name)), spelled(output.name)));
}

std::string Context::text(std::string_view option) const { return text::join(texts(option), " "); }

Names Context::texts(std::string_view option) const { return has(option) ? given.at(option) : Names(); }

Names Context::list(std::string_view option) const {
    Names items = text::list_items(text::join(texts(option), ","));
    if (has(option) && items.empty()) reject(*this, option, "a list with commas");
    return items;
}

std::optional<int> Context::integer(std::string_view option) const {
    if (!has(option)) return {};
    const auto value = text::to_integer(text(option));
    if (!value) reject(*this, option, "a whole number");
    if (!std::in_range<int>(*value)) reject(*this, option, "a number under 2^31");
    return static_cast<int>(*value);
}

std::optional<double> Context::number(std::string_view option) const {
    const auto value = has(option) ? text::to_number(text(option)) : std::nullopt;
    if (has(option) && !value) reject(*this, option, "a plain number");
    return value;
}

std::optional<std::int64_t> Context::size(std::string_view option) const { return parsed(*this, option, parse_size); }
std::optional<double> Context::count(std::string_view option) const { return parsed(*this, option, parse_count); }
std::optional<double> Context::bytes(std::string_view option) const { return parsed(*this, option, parse_bytes); }

std::optional<double> Context::seconds(std::string_view option) const { return parsed(*this, option, parse_seconds); }

void Context::refuse(std::initializer_list<std::string_view> options, std::string_view beside) const {
    for (const auto option : options)
        if (has(option) && has(beside))
            throw InputError(text::format("{} does not go with {}", spelled(option), spelled(beside)));
}

void Context::note_faults(const Report& report) const {
    for (const ProbeResult& probe : report.probes)
        if (!probe.remedy.empty() && probe.status != ProbeStatus::absent)
            note(text::format("{}: {}", probe.name, probe.detail));
}

Options Context::options() const {
    Options options{text("--root"), text("--from"), text("--catalog"), list("--probes")};
    options.timeout_s = seconds("--timeout").value_or(options.timeout_s);
    options.helper = helper;
    return options;
}

Subject Context::subject() const {
    Subject subject{text("--device"), text::join(texts("--chip"), ","), text::join(texts("--arch"), ",")};
    if (has("--measured")) subject.measured = read_measurements(text("--measured"));
    subject.options = options();
    subject.roofs = {parsed(*this, "--peak", parse_peak), parsed(*this, "--bandwidth", parse_bandwidth)};
    return subject;
}

void Context::write(std::string_view contents) const {
    if (has("FILE") && has("--output")) throw InputError("give one of a file and " + spelled("--output"));
    const std::string file = has("FILE") ? text("FILE") : has("--output") ? text("--output") : "-";
    if (file == "-")
        print(contents);
    else
        os::write_whole(file, contents);
}

bool Context::write_as(std::string_view format, std::string_view contents) const {
    const std::string name = text::lower(format), option = "--" + name, file = text(option);
    for (const std::string_view ending :
         {".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".tif", ".tiff", ".pdf", ".eps", ".ps", ".emf",
          ".svg", ".svgz", ".json", ".jsonl", ".csv", ".toml"})
        if (ending.substr(1) != name && text::lower(file).ends_with(ending))
            throw InputError(text::format("{} writes {}, which is not what a {} file holds; name an .{} file",
                                          spelled(option), format, ending, name));
    if (file == "-")
        print(contents);
    else
        os::write_whole(file, contents);
    return file == "-";
}

}  // namespace gpuspec::cli
