#include "model/text.hpp"

#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <ios>
#include <locale>
#include <mutex>
#include <numeric>
#include <set>

#include "gpuspec/error.hpp"
#include "gpuspec/names.hpp"

namespace gpuspec::text {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string vformat(fmt::string_view pattern, fmt::format_args arguments) { return fmt::vformat(pattern, arguments); }

std::string lower(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = lower(c);
    return result;
}

std::string_view trim(std::string_view text) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\0'; };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; !text.empty() && start <= text.size();) {
        const auto end = std::min(text.find(separator, start), text.size());
        parts.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

std::vector<std::string> list_items(std::string_view list) {
    std::vector<std::string> items;
    for (const auto item : split(list, ','))
        if (!trim(item).empty()) items.emplace_back(trim(item));
    return items;
}

std::optional<std::int64_t> to_integer(std::string_view text, int base) {
    text = trim(text);
    if (text.starts_with("0x") || text.starts_with("0X")) {
        text.remove_prefix(2);
        base = 16;
    }
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc() || end != text.data() + text.size()) return {};
    return value;
}

std::optional<double> to_number(std::string_view text) {
    // Apple's libc++ has no from_chars for doubles, and making a stream costs more than reading a number.
    struct Reader : std::num_get<char, std::string_view::iterator> {};
    static std::ios& classic = *[] {
        auto* format = new std::ios(nullptr);  // never destroyed, as other threads may still read
        format->imbue(std::locale::classic());
        return format;
    }();
    text = trim(text);
    double value = 0;
    std::ios::iostate state = std::ios::goodbit;
    Reader().get(text.begin(), text.end(), classic, state, value);
    if (state != std::ios::eofbit) return {};
    return value;
}

std::optional<std::int64_t> leading_integer(std::string_view text) {
    text = trim(text);
    return to_integer(text.substr(0, text.find_first_not_of("0123456789")));
}

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
    std::string result;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        const bool ends_c1_control = byte >= 0x80 && byte < 0xa0 && result.ends_with('\xc2');
        if (ends_c1_control) result.pop_back();
        result += byte < 0x20 || byte == 0x7f || ends_c1_control ? '?' : c;
    }
    return result;
}

std::string valid_utf8(std::string_view text) { return utf8::replace_invalid(text); }

std::string quoted(std::string_view text) {
    constexpr std::size_t longest = 200;
    return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

std::vector<std::string_view> nearest(std::string_view word, const std::vector<std::string_view>& choices) {
    const std::size_t most_edits = std::min<std::size_t>(1 + word.size() / 4, 4);
    std::vector<std::string_view> found;
    for (std::size_t edits = 0; edits <= most_edits && found.empty(); ++edits)
        for (const auto choice : choices)
            if (found.size() < 3 && word.size() <= choice.size() + edits && choice.size() <= word.size() + edits &&
                edit_distance(word, choice) == edits)
                found.push_back(choice);
    return found;
}

std::string_view intern(std::string_view text) {
    static std::mutex mutex;
    static auto* const texts = new std::set<std::string, std::less<>>;
    const std::lock_guard lock(mutex);
    const auto known = texts->find(text);
    return known != texts->end() ? *known : *texts->emplace(text).first;
}

}  // namespace gpuspec::text

std::size_t gpuspec::parse_choice(std::string_view text, Spellings choices, std::string_view what) {
    const auto found = std::ranges::find(choices, text::lower(text::trim(text)));
    if (found == choices.end())
        throw InputError(
            text::format("unknown {} {}; choose from {}", what, text::quoted(text), text::join(choices, ", ")));
    return static_cast<std::size_t>(found - choices.begin());
}
