#include "catalog/name.hpp"

#include <algorithm>

#include "catalog/tokens.hpp"
#include "model/brand.hpp"

namespace gpuspec::db {
namespace {

enum class Role : unsigned char { ordinary, brand, filler, series, qualifier };

struct Word {
    std::string_view text;
    Role role = Role::ordinary;
    std::string_view vendor = {};
    unsigned qualifiers = 0;
    std::string_view stands_for = {};  ///< Of a short form.
};

constexpr Word filler(std::string_view text) { return {text, Role::filler}; }
constexpr Word qualifier(std::string_view text, unsigned bits) { return {text, Role::qualifier, {}, bits}; }

// clang-format off
constexpr Word known_words[] = {
    filler("gpu"), filler("graphics"), filler("generation"), filler("edition"), filler("corporation"), filler("series"),
    filler("accelerator"), filler("processor"), filler("tensor"), filler("core"), filler("data"), filler("center"),
    filler("datacenter"), filler("with"), filler("design"), filler("oam"), filler("vf"), filler("mesa"), filler("tm"),
    filler("nvgpu"), filler("lhr"), filler("lite"), filler("hash"), filler("rate"),
    qualifier("ti", 1), qualifier("super", 2), qualifier("tisuper", 3), qualifier("laptop", 4), qualifier("mobile", 4),
    qualifier("notebook", 4), qualifier("maxq", 8), qualifier("ada", 16), qualifier("blackwell", 32),
    qualifier("sff", 64), qualifier("pcie", 128), qualifier("sxm", 256), qualifier("nvl", 512),
    qualifier("workstation", 1024), qualifier("server", 2048),
};
// clang-format on

// The known words of all brands, by initial.
const std::vector<Word>& words_like(std::string_view text) {
    static const auto& by_initial = *[] {
        auto* table = new std::array<std::vector<Word>, 32>;  // never destroyed, as other threads may still look up
        const auto add = [&](const Word& word) { (*table)[word.text[0] & 31].push_back(word); };
        for (const Brand* brand : all_brands()) {
            for (const auto text : brand->words) add({text, Role::brand, brand->name});
            for (const auto text : brand->series) add({text, Role::series, brand->name});
            for (const auto& [text, word] : brand->abbreviations) add({.text = text, .stands_for = word});
        }
        std::ranges::for_each(known_words, add);
        return table;
    }();
    return by_initial[text[0] & 31];
}

// The first known word that passes, of those that start like `text`.
template <class Test>
const Word* find_word(std::string_view text, Test test) {
    for (const Word& word : words_like(text))
        if (test(word)) return &word;
    return nullptr;
}

const Word& classify(std::string_view text) {
    static constexpr Word ordinary{};
    if (text::is_digit(text[0])) return ordinary;
    const Word* known =
        find_word(text, [&](const Word& word) { return word.text.back() == text.back() && word.text == text; });
    return known ? *known : ordinary;
}

// The known word that an unknown one starts with, as in "geforcertx".
const Word* first_part(std::string_view text) {
    if (text.size() < 3 || text::is_digit(text[0]) || classify(text).role != Role::ordinary) return nullptr;
    return find_word(text,
                     [&](const Word& word) { return word.role != Role::ordinary && text.starts_with(word.text); });
}

// Intel's drivers name an unknown chip "Intel(R) Graphics [0x56a1]", and lspci writes "GA102 [GeForce RTX 3090]".
std::string_view without_brackets(std::string_view text, Name& name) {
    if (text.find('[') == text.npos) return text;
    const auto open = text.rfind('['), close = text.rfind(']');
    if (close == text.npos || close < open) return text;
    const auto inside = text.substr(open + 1, close - open - 1);
    if (inside.starts_with("0x") || inside.starts_with("0X")) {
        name.pci_device = static_cast<int>(text::to_integer(inside).value_or(0) & 0xffff);
        return text.substr(0, open);
    }
    return text::contains(inside, " ") ? inside : text;
}

// Mesa adds its own name for the chip: "(RADV NAVI31)", "(NVK GA106)", "(navi31, ..., DRM 3.49, ...)", and on Intel
// "(DG2)". NVIDIA's OpenGL adds "/PCIe/SSE2".
std::string_view without_driver_suffix(std::string_view text) {
    if (constexpr std::string_view bus = "/PCIe/SSE2"; text.ends_with(bus)) text.remove_suffix(bus.size());
    const auto open = text.find('(') == text.npos ? text.npos : text.find(" (");
    if (open == text.npos || open + 2 >= text.size()) return text;
    const auto inside = text.substr(open + 2);
    const bool is_intel_chip =
        text::contains(text, "Intel(R)") && text::is_letter(inside[0]) && !inside.starts_with("TM");
    const bool is_mesas = inside.starts_with("RADV") || inside.starts_with("NVK") || inside.starts_with("radeonsi") ||
                          text::contains(inside, ", DRM ") || inside.starts_with("NVIDIA_PROPRIETARY");
    return is_mesas || is_intel_chip ? text.substr(0, open) : text;
}

// How many tokens from `at` spell a memory type, such as HBM3 or GDDR6X.
std::size_t memory_type_length(const Tokens& tokens, std::size_t at) {
    const auto kind = tokens[at].text;
    if ((kind != "hbm" && !kind.ends_with("ddr")) || !tokens[at + 1].is_number()) return 0;
    return tokens[at + 2].is_glued && tokens[at + 2].text.size() == 1 ? 3 : 2;
}

// Reads "MIG 1g.10gb", Kubernetes' "SHARED", AMD's "MxGPU" and a vGPU's "-8Q" or "-1-10C", and leaves the parent's
// name.
void take_suffixes(Tokens& tokens, Name& name) {
    if (const auto last = tokens[tokens.size - 1].text; last == "shared" || last == "mxgpu") {
        name.is_virtual = true;
        --tokens.size;
    }
    for (std::size_t i = 1; i < tokens.size; ++i) {
        if (tokens[i].text != "mig") continue;
        for (std::size_t j = i + 1; j < tokens.size; ++j)
            if (tokens[j].text == "gb") name.profile_gb = tokens[j - 1].number();
        name.is_mig = true;
        tokens.size = i;
    }
    const bool ends_in_b4 = tokens[tokens.size - 2].text == "b" && tokens[tokens.size - 1].text == "4";
    const std::size_t end = tokens.size - (ends_in_b4 ? 1 : 0);
    if (end < 4) return;
    const Token series = tokens[end - 1], size = tokens[end - 2], slices = tokens[end - 3];
    const bool is_profile =
        series.is_glued && (series.text == "cme" || (series.text.size() == 1 && text::contains("abcq", series.text)));
    // The GeForce 830A and its like are products; no profile has that much memory.
    if (!is_profile || !size.is_number() || size.is_glued || size.number() > 300) return;
    name.is_virtual = name.is_virtual || !name.is_mig;
    if (!name.is_mig) name.profile_gb = size.number();
    tokens.size = end - (slices.is_number() && slices.text.size() == 1 && !slices.is_glued ? 3 : 2);
}

}  // namespace

bool is_noise(std::string_view word, bool may_go_on) {
    const Word* known = find_word(word, [&](const Word& each) {
        return each.role != Role::ordinary && (may_go_on ? each.text.starts_with(word) : each.text == word);
    });
    return known && (known->role == Role::brand || known->role == Role::filler);
}

std::string respelt(std::string_view text) {
    const Tokens tokens(text);
    std::string result;
    for (std::size_t i = 0; i < tokens.size && tokens[i].text != "rev"; ++i) {
        std::string_view rest = tokens[i].text;
        if (!tokens[i].is_glued) result += ' ';
        if (const auto word = classify(rest).stands_for; !word.empty() && tokens[i - 1].text != "max") rest = word;
        while (const Word* first = first_part(rest)) {
            result.append(first->text).append(" ");
            rest.remove_prefix(first->text.size());
        }
        result += rest;
    }
    return result;
}

Name parse_name(std::string_view text) {
    Name name;
    if (text.size() > max_name_bytes) {
        name.is_generic = false;
        return name;
    }
    const std::string_view plain = without_driver_suffix(without_brackets(text, name));
    Tokens tokens(plain);
    const std::size_t all_tokens = tokens.size;
    take_suffixes(tokens, name);
    name.may_be_respelt = plain.size() < text.size() || tokens.size < all_tokens;

    std::array<WordHash, 3> hashes;  // whole, and without one and two leading series words
    WordHash untyped;
    std::size_t words = 0, leading_series = 0, type_end = 0;
    for (std::size_t i = 0; i < tokens.size; ++i) {
        Token token = tokens[i];
        const Token next = tokens[i + 1];
        if (token.is_number() && !token.is_glued) {
            const bool is_size = next.text == "gb" || next.text == "gib" || (next.text == "g" && next.is_glued);
            if (is_size || next.text == "core" || next.text == "cores") {
                (is_size ? name.key.memory_gb : name.key.cores) = token.number();
                ++i;
                continue;
            }
        }
        if (token.text == "sxm" && next.is_number() && next.text.size() == 1 && tokens[i + 2].text != "gb") {
            name.key.sxm = next.number();
            ++i;
        } else if (token.text == "max" && next.text == "q") {
            token.text = "maxq";
            ++i;
        }

        // "Pro" is a series in "Radeon Pro W7900", but tells the "Radeon Pro 5700 XT" from the "Radeon RX 5700 XT".
        const bool is_pro_series = token.text == "pro" && next.text.size() == 1 && !next.is_number();
        // "Lite Hash Rate" says nothing, but the "TPU v5 lite" is not the "TPU v5".
        const bool is_lite_chip = token.text == "lite" && next.text != "hash";
        static constexpr Word series{{}, Role::series}, ordinary{};
        const Word& word = is_pro_series ? series : is_lite_chip ? ordinary : classify(token.text);
        name.may_be_respelt = name.may_be_respelt || !word.stands_for.empty() ||
                              (word.role == Role::ordinary && token.text.size() > 2 && !token.is_number());
        if (!word.vendor.empty())
            name.vendor = name.vendor.empty() || name.vendor == word.vendor ? word.vendor : "mixed";
        name.qualifiers |= word.qualifiers;
        if (word.role != Role::ordinary && word.role != Role::series) continue;
        if (word.role == Role::series && leading_series == words) ++leading_series;
        for (std::size_t skipped = 0; skipped <= std::min({words, leading_series, std::size_t{2}}); ++skipped)
            hashes[skipped].add(token.text);
        ++words;
        type_end = std::max(type_end, i + memory_type_length(tokens, i));
        if (i < type_end)
            name.memory_type += token.text;
        else
            untyped.add(token.text);
    }

    name.is_generic = words == 0;
    name.key.words = hashes[0].with(name.qualifiers);
    name.untyped_words = untyped.with(name.qualifiers);
    for (std::size_t i = 0; i < std::min<std::size_t>(leading_series, 2) && i + 1 < words; ++i)
        name.short_words[i] = hashes[i + 1].with(name.qualifiers);
    if (name.vendor == "mixed") name = {.is_generic = false};
    return name;
}

}  // namespace gpuspec::db
