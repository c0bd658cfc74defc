// Commands are plain tables, which the command line and C's gpuspec_call both run. They also give the manual page, the
// shell completions and the results' schemas.
#pragma once

#include <map>

#include "gpuspec/gpuspec.hpp"
#include "gpuspec/subject.hpp"
#include "helper/helper.hpp"
#include "model/shape.hpp"

namespace gpuspec::cli {

using Words = std::vector<std::string_view>;

struct Option {
    std::string_view name;   ///< `--units`, or `NAME` for a positional argument.
    std::string_view value;  ///< What the help calls its value; empty for a flag.
    std::string_view help;
    bool required = false;
    bool repeats = false;
    Words (*choices)() = nullptr;  ///< What a shell offers for the value.
    enum class Path : unsigned char { none, read, written } path = Path::none;

    constexpr Option among(Words (*words)()) const { return {name, value, help, required, repeats, words, path}; }
    constexpr Option to_read() const { return {name, value, help, required, repeats, choices, Path::read}; }
    constexpr Option to_write() const { return {name, value, help, required, repeats, choices, Path::written}; }

    bool is_positional() const { return !name.starts_with("--"); }
    bool is_flag() const { return value.empty() && !is_positional(); }
};

template <Named Enum>
Words spelt() {
    return {spellings(Enum{}).begin(), spellings(Enum{}).end()};
}
Words arch_names();
Words feature_words();

inline constexpr Option explain_option{"--explain", "", "Say where each value came from"};

class Context;

struct Command {
    std::string_view name;
    std::string_view summary;
    std::vector<Option> options;
    int (*run)(const Context&);  ///< Returns the exit status, or throws InputError (2) or NoAnswer (1).
    std::vector<const Shape& (*)()> results = {};  ///< What it prints as JSON, unless that is devices.
};

struct Commands {
    std::vector<Command> list;
    std::vector<Service> services;  ///< What the executable does as the library's helper.

    void add(std::initializer_list<Command> more) { list.insert(list.end(), more); }
    /// Throws an InputError that lists the commands.
    const Command& find(std::string_view name) const;
};

/// Those that every interface has.
Commands library_commands();

/// Those that go before or after any command.
std::span<const Option> global_options();

/// `options` with `--device`, `--chip` and `--arch` after them.
std::vector<Option> with_subject(std::vector<Option> options);

/// One run. Numbers are parsed when asked for, and bad ones throw an InputError that names the option.
class Context {
public:
    explicit Context(const Commands& all) : commands(&all) {}
    virtual ~Context() = default;

    /// Runs the command and returns its exit status. Throws InputError.
    int run(const Command& command);

    // What the interface supplies.

    /// A result. Throws InputError if it cannot be written.
    virtual void print(std::string_view text) const = 0;
    /// A message for people.
    virtual void note(std::string_view message) const = 0;
    /// The text that `-` stands for in place of a name.
    virtual std::string input() const = 0;
    /// What the interface calls an option.
    virtual std::string spelled(std::string_view option) const = 0;
    virtual Style style() const { return {}; }
    /// Takes the fraction of `work` that is done, and 1 at its end. Empty where progress is not shown.
    virtual std::function<void(double)> progress_bar(std::string_view /*work*/) const { return {}; }
    virtual Measurements measure(const MeasureOptions& wanted) const { return gpuspec::measure(wanted, options()); }

    const Commands* commands;
    std::map<std::string_view, Names> given;
    std::string helper;  ///< As in Options.

    bool has(std::string_view option) const { return given.contains(option); }
    /// Empty if the option was not given.
    std::string text(std::string_view option) const;
    Names texts(std::string_view option) const;
    /// The items of all its values, split at commas and trimmed.
    Names list(std::string_view option) const;
    std::optional<int> integer(std::string_view option) const;
    std::optional<double> number(std::string_view option) const;
    std::optional<std::int64_t> size(std::string_view option) const;
    /// These three are read as in model/amounts.hpp.
    std::optional<double> count(std::string_view option) const;
    std::optional<double> bytes(std::string_view option) const;
    std::optional<double> seconds(std::string_view option) const;

    /// Throws InputError if one of `options` was given together with `beside`.
    void refuse(std::initializer_list<std::string_view> options, std::string_view beside) const;

    bool json() const { return has("--json"); }
    Options options() const;
    /// That of `--device`, `--chip`, `--arch`, `--measured`, `--peak` and `--bandwidth`.
    Subject subject() const;

    /// Tells of each probe that could not run, which is otherwise seen only in the JSON.
    void note_faults(const Report& report) const;

    /// Prints a result as JSON or as text.
    template <class Result>
    void show(const Result& result) const {
        print(json() ? to_json(result) : to_text(result, style()));
    }

    /// Writes the file of `FILE` or `--output` whole or not at all; without one, or for `-`, prints.
    void write(std::string_view contents) const;
    /// The same for the option that is named after `format`: SVG or HTML. Returns whether it was printed, and so takes
    /// the result's place.
    bool write_as(std::string_view format, std::string_view contents) const;

private:
    void check_outputs(const Command& command) const;
};

void add_detect_commands(Commands& commands);
void add_node_commands(Commands& commands);
void add_catalog_commands(Commands& commands);
void add_arch_commands(Commands& commands);
void add_inspect_command(Commands& commands);
void add_analysis_commands(Commands& commands);
void add_measure_command(Commands& commands);
void add_cluster_commands(Commands& commands);

}  // namespace gpuspec::cli
