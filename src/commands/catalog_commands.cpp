// lookup, catalog and compare.
#include "commands/context.hpp"
#include "model/text.hpp"

namespace gpuspec::cli {
namespace {

std::optional<std::int64_t> memory_size(const Context& context, std::string_view option) {
    return context.size(option) ? std::optional(parse_memory_size(context.text(option))) : std::nullopt;
}

// Says what kept the match from being plain, and gives the exit status.
int note_match(const Device& device, const Context& context) {
    if (const std::string why = explain_match(device, context.text("--catalog")); !why.empty()) context.note(why);
    return device.match == Match::exact || device.match == Match::derived ? 0 : 1;
}

int look_up_all(const Context& context) {
    for (const auto* option : {"--pci-id", "--arch", "--units", "--clock", "--memory", "--explain"})
        if (context.has(option))
            throw InputError(context.spelled(option) + " is about one GPU, and does not go with -");
    const auto mentions = lookup_all(context.input(), context.text("--catalog"));
    if (mentions.empty()) throw NoAnswer("the text names no GPU");
    context.print(context.json() ? to_json(mentions) : to_text(mentions, context.style()));
    int status = 0;
    for (const Mention& mention : mentions) status |= note_match(mention.device, context);
    return status;
}

int look_up(const Context& context) {
    if (context.text("NAME") == "-") return look_up_all(context);
    if (!context.has("NAME") && !context.has("--pci-id") && !context.has("--arch"))
        throw InputError("lookup needs a name, a PCI id or an architecture");
    const Query query{context.text("NAME"),       context.text("--pci-id"),   context.text("--arch"),
                      context.integer("--units"), context.integer("--clock"), memory_size(context, "--memory"),
                      context.text("--catalog")};
    const Device device = lookup(query);
    if (context.json())
        context.print(to_json(device));
    else if (device.match != Match::none)
        context.print(to_text(device, context.has("--explain"), context.style()));
    return note_match(device, context);
}

int list_catalog(const Context& context) {
    const CatalogFilter filter{context.text("--vendor"),  context.text("--arch"),
                               context.list("--feature"), memory_size(context, "--min-memory"),
                               context.text("--sort"),    context.text("--catalog")};
    const auto products = catalog(filter);
    const int status = products.empty() ? 1 : 0;
    if (context.has("--html") && context.write_as("HTML", catalog_html(filter))) return status;
    if (context.json())
        context.print(products_json(products, context.has("--explain")));
    else if (context.has("--html"))
        context.print(text::format("{}: a page of {} product{}\n", text::printable(context.text("--html")),
                                   products.size(), products.size() == 1 ? "" : "s"));
    else
        context.print(catalog_text(products, context.style()));
    return status;
}

int compare_products(const Context& context) {
    const auto devices = compare(context.texts("NAME"), context.text("--catalog"));
    context.print(context.json() ? products_json(devices, true) : comparison_text(devices, context.style()));
    return 0;
}

}  // namespace

void add_catalog_commands(Commands& commands) {
    commands.add({
        {"lookup",
         "A GPU's figures from its name or other facts; needs no GPU",
         {{"NAME", "", "As a driver, a tool or a person writes it; - reads every GPU in pasted text", false, true},
          {"--pci-id", "V:D", "Such as 10de:2330"},
          Option{"--arch", "NAME", "Such as sm_90 or gfx942"}.among(arch_names),
          {"--units", "N", "SMs, CUs, Xe-cores or Apple GPU cores"},
          {"--clock", "MHZ", "Give the peaks at this clock"},
          {"--memory", "SIZE", "Such as 80GiB"},
          explain_option},
         look_up},
        {"catalog",
         "All products, filtered and sorted",
         {{"--vendor", "NAME", "nvidia, amd, intel or apple"},
          Option{"--arch", "NAME", "An architecture or a family: sm_90, hopper"}.among(arch_names),
          Option{"--feature", "A,B", "Only products with these features", false, true}.among(feature_words),
          {"--min-memory", "SIZE", "Only products with this much memory"},
          Option{"--sort", "KEY", "A type (bf16), memory, bandwidth or any numeric field; highest first"}.among(
              spelt<DType>),
          Option{"--html", "FILE", "Write a page to browse them in; - is standard output"}.to_write(),
          explain_option},
         list_catalog},
        {"compare",
         "Products side by side",
         {{"NAME", "", "One argument for each product", true, true}},
         compare_products},
    });
}

}  // namespace gpuspec::cli
