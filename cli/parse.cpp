#include <CLI/CLI.hpp>

#include "model/text.hpp"
#include "terminal.hpp"

namespace gpuspec::cli {
namespace {

void add_option(CLI::App& app, const Option& option, Context& context) {
    const std::string name(option.name), help(option.help);
    const auto keep = [&context, option](const CLI::results_t& values) {
        // As from --chip "$UNSET", which must not pass for an option that was left out.
        if (!option.is_positional() && std::ranges::count(values, "") > 0)
            throw InputError(text::format("{} takes {}, not empty text", option.name, option.value));
        context.given[option.name] = values;
        return true;
    };
    if (option.is_flag()) {
        app.add_flag_callback(name, [keep] { keep({}); }, help);
        return;
    }
    CLI::Option* added =
        app.add_option(name, keep, help)->type_name(std::string(option.value))->required(option.required);
    if (!option.repeats) return;
    if (option.is_positional())
        added->expected(1, -1)->allow_extra_args();
    else
        added->take_all();
}

std::string hint_for(const CLI::App& app, const Commands& commands) {
    if (const auto used = app.get_subcommands(); !used.empty())
        return text::format("see gpuspec {} --help", used[0]->get_name());
    std::vector<std::string_view> names;
    std::ranges::transform(commands.list, std::back_inserter(names), &Command::name);
    for (const std::string& word : app.remaining())
        if (const auto similar = text::nearest(word, names); !similar.empty())
            return text::format("did you mean {}?", text::join(similar, " or "));
    return "see gpuspec --help";
}

}  // namespace

const Command* parse_arguments(int argc, char** argv, Context& context) {
    CLI::App app("Which GPUs a machine has, and what each can do. Without a command: list.", "gpuspec");
    app.footer("Exit status: 0 yes; 1 no, unknown or ambiguous; 2 bad usage or input.");
    app.set_version_flag("--version", text::format("gpuspec {}", version()));
    app.fallthrough()->require_subcommand(0, 1);

    const std::span arguments(argv + 1, argv + argc);
    const auto is_given = [&](std::string_view word) { return std::ranges::count(arguments, word) > 0; };
    const bool wants_help = is_given("--help") || is_given("-h");
    // Building the parser of every command and option would double the time of a look-up.
    const auto add_options = [&](CLI::App& to, std::span<const Option> options) {
        for (const Option& option : options) {
            const auto names_it = [&](std::string_view word) { return word.starts_with(option.name); };
            if (wants_help || option.required || option.is_positional() || std::ranges::any_of(arguments, names_it))
                add_option(to, option, context);
        }
    };
    add_options(app, global_options());
    for (const Command& command : context.commands->list)
        if (wants_help || is_given(command.name))
            add_options(*app.add_subcommand(std::string(command.name), std::string(command.summary)), command.options);

    // nvcc's flags, as `targets` prints them, are a value for `can-run` and no options of ours.
    std::vector<std::string> reversed(arguments.rbegin(), arguments.rend());
    for (std::string& word : reversed)
        if (word.starts_with("-gencode")) word.insert(0, " ");

    try {
        app.parse(std::move(reversed));
    } catch (const CLI::Success& request) {
        std::ostringstream help;
        app.exit(request, help);
        context.print(help.str());
        return nullptr;
    } catch (const CLI::ParseError& error) {
        throw InputError(text::format("{}; {}", error.what(), hint_for(app, *context.commands)));
    }
    const std::string name = app.get_subcommands().empty() ? "list" : app.get_subcommands()[0]->get_name();
    return &*std::ranges::find(context.commands->list, name, &Command::name);
}

}  // namespace gpuspec::cli
