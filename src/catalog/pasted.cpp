#include "catalog/pasted.hpp"

#include <algorithm>

#include "model/brand.hpp"
#include "model/text.hpp"

namespace gpuspec::db {
namespace {

using text::trim;
constexpr auto none = std::string_view::npos;
constexpr std::string_view digits = "0123456789", times_signs[] = {"x", "X", "*", "\xc3\x97"};

bool drop_prefix(std::string_view& text, std::string_view prefix) {
    const bool has_it = text.starts_with(prefix);
    if (has_it) text = trim(text.substr(prefix.size()));
    return has_it;
}

bool drop_suffix(std::string_view& text, std::string_view suffix) {
    const bool has_it = text.ends_with(suffix);
    if (has_it) text = trim(text.substr(0, text.size() - suffix.size()));
    return has_it;
}

// "2x RTX 3090", but not "6800XT"; "RTX 3090 x2", but not "tegra x1"; "H100:8", and Slurm's "gpu:h100:8".
void take_count(Line& line, const Catalog& catalog) {
    const auto take = [&](std::string_view number, std::string_view name) {
        if (name.empty() || text::to_integer(number) < 1 || !named(catalog, parse_name(line.name), {}).empty()) return;
        line.count = static_cast<int>(*text::to_integer(number));
        line.name = name;
    };
    const std::string_view text = line.name;
    if (text.empty()) return;
    for (const Brand* brand : all_brands())
        if (const auto [count, name] = brand->read_slice ? brand->read_slice(text) : std::pair(0, text); count > 0)
            return take(std::to_string(count), name);
    const std::size_t lead = std::ranges::find_if_not(text, text::is_digit) - text.begin(),
                      tail = text.rend() - std::find_if_not(text.rbegin(), text.rend(), text::is_digit);
    if (lead == text.size()) return;
    if (auto rest = trim(text.substr(lead)); lead > 0 && lead <= 5)
        for (const auto sign : times_signs)
            if ((lead <= 2 || rest.substr(std::min(sign.size(), rest.size())).starts_with(' ')) &&
                drop_prefix(rest, sign))
                return take(text.substr(0, lead), rest);
    if (tail == text.size() || text.size() - tail > 3) return;
    auto rest = trim(text.substr(0, tail));
    if (drop_suffix(rest, ":") || drop_suffix(rest, " x") || drop_suffix(rest, "*") ||
        drop_suffix(rest, times_signs[3]))
        take(text.substr(tail), rest);
}

// "|   0  NVIDIA H100 80GB HBM3          On  |   00000000:00:06.0 Off | ..."
bool read_table_row(Line& line) {
    auto cell = trim(line.name.substr(1, line.name.find('|', 1) - 1));
    const auto index_end = cell.find_first_not_of(digits);
    if (index_end == 0 || index_end == none || cell[index_end] != ' ') return false;
    constexpr std::string_view modes[] = {" On", " Off", " WDDM", " TCC", " MCDM"};
    if (std::ranges::none_of(modes, [&](std::string_view mode) { return drop_suffix(cell, mode); })) return false;
    line = {trim(cell.substr(std::min(index_end, cell.size()))), LineKind::table_row};
    return true;
}

// "GPU 0: NVIDIA L40S (UUID: GPU-...)", and the CUDA samples' "Device 0: ...".
bool read_numbered(Line& line) {
    std::string_view text = line.name;
    if (!drop_prefix(text, "GPU ") && !drop_prefix(text, "Device ")) return false;
    const auto colon = text.find(':');
    if (colon == none || !text::to_integer(text.substr(0, colon))) return false;
    text.remove_prefix(colon + 1);
    line = {trim(text.substr(0, text.find("(UUID"))), LineKind::numbered};
    return true;
}

// The value of "Marketing Name:   AMD Instinct MI300X", if the line has that label.
std::optional<std::string_view> value_of(std::string_view text, std::string_view label) {
    if (!drop_prefix(text, label) || !(drop_prefix(text, ":") || drop_prefix(text, "="))) return {};
    return text;
}

bool read_labelled(Line& line) {
    // rocm-smi starts each line with "GPU[0] :".
    const auto text = line.name.starts_with("GPU[") ? trim(line.name.substr(line.name.find(':') + 1)) : line.name;
    for (const auto* label :
         {"Marketing Name", "Product Name", "Card Series", "Chipset Model", "deviceName", "OpenGL renderer string"})
        if (const auto name = value_of(text, label)) {
            line = {*name, LineKind::labelled};
            return true;
        }
    return false;
}

// "01:00.0 3D controller [0302]: NVIDIA Corporation GH100 [H200 SXM 141GB] [10de:2335] (rev a1)", or any end of it.
bool read_lspci(Line& line) {
    std::string_view text = line.name, revision;
    const bool has_address =
        parse_pci_address(text.substr(0, text.find(' '))).has_value() && text::contains(text, ": ");
    if (has_address) text = text.substr(text.find(": ") + 2);
    text = trim(text.substr(0, text.find(" (prog-if")));
    if (const auto at = text.find(" (rev "); at != none) {
        revision = text.substr(at + 6, 2);
        text = text.substr(0, at);
    }
    const auto last_brackets = [&] {
        const auto open = text.rfind('[');
        return text.ends_with(']') && open != none ? text.substr(open + 1, text.size() - open - 2) : std::string_view();
    };
    auto id = parse_pci_id(last_brackets());
    if (id) text = trim(text.substr(0, text.rfind('[')));
    if (!id && !has_address &&
        (last_brackets().empty() || last_brackets().starts_with("0x") || last_brackets().starts_with("0X")))
        return false;

    const Brand* brand = id ? brand_with_pci_id(id->vendor) : nullptr;
    for (const Brand* other : all_brands())
        if (!id && !brand && text::contains(text::lower(text), other->name)) brand = other;
    // With an old list of ids, lspci writes "NVIDIA Corporation Device 2335".
    if (const auto at = text.rfind(" Device "); !id && brand && at != none)
        id = parse_pci_id(text::format("{:04x}:{}", brand->pci_id, text.substr(at + 8)));
    if (id && !revision.empty()) id->revision = static_cast<int>(text::to_integer(revision, 16).value_or(-1));
    line = {last_brackets().empty() ? text : last_brackets(), has_address ? LineKind::lspci : LineKind::plain, 1,
            brand ? brand->name : std::string_view(), id};
    const auto before = trim(text.substr(0, text.rfind('[')));
    line.hints.code_name = trim(before.substr(before.rfind(']') + 1));
    return true;
}

double gib_in(std::string_view text) {
    text = trim(text);
    return drop_suffix(text, "MiB") ? text::to_number(text).value_or(0) / 1024 : 0;
}

// "0, NVIDIA GeForce RTX 3080, 10240 MiB", where just one field is a name.
bool read_csv(Line& line, const Catalog& catalog) {
    if (line.name.find(',') >= line.name.find('(')) return false;
    Line found{{}, LineKind::csv};
    for (const auto text : text::split(line.name, ',')) {
        Line field{trim(text)};
        take_count(field, catalog);
        found.hints.nominal_gib = std::max(found.hints.nominal_gib, gib_in(text));
        const Name name = parse_name(field.name);
        const bool is_performance_state = field.name.size() == 2 && field.name[0] == 'P';
        if (name.vendor.empty() &&
            (is_performance_state || field.name.find_first_of(digits) == 0 || named(catalog, name, {}).empty()))
            continue;
        if (!found.name.empty()) return false;
        found.name = field.name;
        found.count = field.count;
    }
    if (parse_name(found.name).vendor.empty()) return false;
    line = found;
    return true;
}

// WebGL's "ANGLE (NVIDIA, NVIDIA GeForce RTX 4090 (0x00002684) Direct3D11 vs_5_0 ps_5_0, D3D11)".
std::string_view without_angle(std::string_view name) {
    if (!name.starts_with("ANGLE (") || !name.ends_with(')')) return name;
    const auto parts = text::split(name.substr(7, name.size() - 8), ',');
    if (parts.empty()) return name;
    name = trim(parts[parts.size() > 1 ? 1 : 0]);
    drop_prefix(name, "ANGLE Metal Renderer:");
    return name.substr(0, std::min(name.find(" (0x"), name.find(" Direct3D")));
}

bool is_gpu_class(std::string_view text) {
    constexpr std::string_view classes[] = {"VGA compatible controller", "3D controller", "Display controller"};
    return std::ranges::any_of(classes, [&](std::string_view name) { return text::contains(text, name); });
}

// rocminfo lists the processors too, and gives each agent's other facts on lines of their own.
void add_rocminfo(std::vector<Line>& lines, std::string_view text) {
    if (const auto type = value_of(text, "Device Type"); type && type != "GPU") return lines.pop_back();
    Line& agent = lines.back();
    const Brand* brand = brand_called(parse_name(agent.name).vendor);
    if (const auto id = text::leading_integer(value_of(text, "Chip ID").value_or("")); brand && id > 0 && id < 0xffff)
        agent.pci_id = {static_cast<std::uint16_t>(brand->pci_id), static_cast<std::uint16_t>(*id)};
    if (const auto units = text::to_integer(value_of(text, "Compute Unit").value_or("")); units > 0 && units < 4096)
        agent.units = static_cast<int>(*units);
}

}  // namespace

Line read_line(std::string_view text, const Catalog& catalog) {
    Line line;
    line.name = trim(text);
    static constexpr auto marks = text::byte_set("|:=[,(");
    if (std::ranges::any_of(line.name, [](unsigned char c) { return marks[c]; })) {
        if (line.name.starts_with('|') ? read_table_row(line)
                                       : read_lspci(line) || read_numbered(line) || read_csv(line, catalog))
            return line;
        read_labelled(line);
        line.name = unwrapped(without_angle(line.name));
        drop_prefix(line.name, "gpu:");
    }
    take_count(line, catalog);
    return line;
}

std::vector<Line> read_lines(std::string_view text, const Catalog& catalog) {
    std::vector<Line> lines;
    std::string_view arch;
    bool is_in_agent = false, is_in_table = false;
    for (auto row : text::split(text, '\n')) {
        row = trim(row);
        if (row.empty() || row.size() > 4 * max_name_bytes || row.starts_with("Subsystem:")) continue;
        if (const auto name = value_of(row, "Name"); name && name->starts_with("gfx")) arch = *name;
        Line line = read_line(row, catalog);
        line.is_pci_function = line.kind == LineKind::lspci;
        if (const Brand* brand = brand_called(line.vendor);
            line.is_pci_function && !(brand && brand->makes_gpus && is_gpu_class(row)))
            line.kind = LineKind::plain;
        if (line.kind == LineKind::labelled) line.arch = std::exchange(arch, {});

        if (line.kind != LineKind::plain) {
            lines.push_back(line);
            is_in_agent = line.kind == LineKind::labelled;
            is_in_table = line.kind == LineKind::table_row;
        } else if (std::exchange(is_in_table, false) && std::ranges::count(row, '|') > 2) {
            const auto used_and_total = text::split(row, '|')[2];
            lines.back().hints.nominal_gib = gib_in(used_and_total.substr(used_and_total.find('/') + 1));
        } else if (is_in_agent && text::contains(row, ":")) {
            const auto agents = lines.size();
            add_rocminfo(lines, row);
            is_in_agent = lines.size() == agents;
        } else if (line.pci_id || line.is_pci_function || !text::contains(row, ",")) {
            lines.push_back(line);
        } else {
            for (const auto item : text::split(row, ',')) lines.push_back(read_line(item, catalog));
        }
    }
    return lines;
}

}  // namespace gpuspec::db
