#include "output/table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/text.hpp"

namespace gpuspec::output {
namespace {

constexpr std::size_t gap = 2;

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }
std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string styled(std::string_view text, int code, Style style) {
    return style.colour ? text::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

}  // namespace

std::string cut(std::string text, std::size_t width) {
    if (width_of(text) <= width) return text;
    for (std::size_t excess = width_of(text) - width + 1; excess > 0; text.pop_back())
        excess -= starts_character(text.back()) ? 1 : 0;
    return text + "…";
}

Table::Table(std::string_view alignment, Names header) : alignment_(alignment), has_header_(!header.empty()) {
    if (has_header_) add(std::move(header));
}

void Table::add(Names cells) {
    cells.resize(alignment_.size());
    for (std::string& cell : cells) cell = text::printable(cell);
    rows_.push_back(std::move(cells));
}

std::string Table::render(Style style) const {
    std::vector<std::size_t> widths(alignment_.size());
    for (const Names& row : rows_)
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
    if (const auto flexible = alignment_.find('f'); flexible != std::string::npos) {
        const std::size_t others =
            std::reduce(widths.begin(), widths.end()) - widths[flexible] + gap * (widths.size() - 1);
        widths[flexible] = std::min(widths[flexible], line_width - std::min<std::size_t>(others, line_width - 16));
    }

    std::string lines;
    std::string line;
    for (const Names& row : rows_) {
        line.clear();
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::size_t width = width_of(row[i]), padding = widths[i] - std::min(width, widths[i]);
            if (alignment_[i] == 'r') line.append(padding, ' ');
            width > widths[i] ? line.append(cut(row[i], widths[i])) : line.append(row[i]);
            line.append(alignment_[i] == 'r' ? gap : padding + gap, ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
        if (has_header_ && lines.empty()) line = bold(line, style);
        lines.append(line) += '\n';
    }
    return lines;
}

std::string bar(double fraction, int width) {
    constexpr std::string_view eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const long length = fraction > 0 ? std::max(1L, std::lround(std::min(fraction, 1.0) * width * 8)) : 0;
    std::string text;
    for (long i = 0; i < length / 8; ++i) text += "█";
    return text.append(eighths[length % 8]);
}

std::string wrap(std::string_view text, std::string_view indent) {
    const std::string words = text::printable(text);
    std::string lines, line(indent);
    for (const auto word : text::split(words, ' ')) {
        if (line.size() > indent.size() && width_of(line) + 1 + width_of(word) > line_width) {
            lines.append(line).append("\n");
            line = indent;
        }
        line.append(line.size() > indent.size() ? " " : "").append(word);
    }
    return lines + line + "\n";
}

std::string bold(std::string_view text, Style style) { return styled(text, 1, style); }
std::string faint(std::string_view text, Style style) { return styled(text, 2, style); }

}  // namespace gpuspec::output
