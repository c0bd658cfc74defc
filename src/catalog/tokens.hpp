// A name as a row of tokens, and a hash of some of them. Neither allocates.
#pragma once

#include <algorithm>

#include "catalog/name.hpp"
#include "model/text.hpp"

namespace gpuspec::db {

// A run of letters or of digits.
struct Token {
    std::string_view text;
    bool is_glued = false;  ///< It touches the token before it.

    bool is_number() const { return !text.empty() && text::is_digit(text[0]); }
    int number() const { return is_number() && text.size() < 7 ? static_cast<int>(*text::to_integer(text)) : 0; }
};

class Tokens {
public:
    explicit Tokens(std::string_view name) {
        Class previous = separator;
        std::size_t count = 0;
        for (std::size_t at = 0; at < name.size(); ++at) {
            const auto [lowered, kind] = characters[static_cast<unsigned char>(name[at])];
            letters_[at] = lowered;
            if (kind == separator) {
                if (lowered == '(' && (name.substr(at).starts_with("(R)") || name.substr(at).starts_with("(r)")))
                    at += 2;
            } else if (kind == previous) {
                ++spans_[count - 1].length;
            } else {
                spans_[count++] = {at, 1, previous != separator};
            }
            previous = kind;
        }
        size = count;
    }

    /// Empty past the end.
    Token operator[](std::size_t i) const {
        return i < size ? Token{{&letters_[spans_[i].start], spans_[i].length}, spans_[i].is_glued} : Token{};
    }

    std::size_t size = 0;

private:
    enum Class : unsigned char { separator, digit, letter };
    static constexpr auto characters = [] {
        std::array<std::pair<char, Class>, 256> table{};
        for (char c = 0; c < 127; ++c)
            table[c] = {text::lower(c), text::is_digit(c) ? digit : text::is_letter(c) ? letter : separator};
        return table;
    }();

    struct Span {
        std::size_t start, length;
        bool is_glued;
    };
    std::array<char, max_name_bytes> letters_;
    std::array<Span, max_name_bytes> spans_;
};

// FNV-1a over the words run together, so that spacing does not count. Two numbers in a row stay apart.
class WordHash {
public:
    void add(std::string_view word) {
        if (ends_in_digit_ && text::is_digit(word[0])) mix(' ');
        for (const char c : word) mix(static_cast<unsigned char>(c));
        ends_in_digit_ = text::is_digit(word.back());
    }

    std::uint64_t with(unsigned qualifiers) const { return (value_ ^ std::uint64_t{qualifiers} << 8) * prime; }

private:
    static constexpr std::uint64_t prime = 0x100000001b3;
    void mix(unsigned char byte) { value_ = (value_ ^ byte) * prime; }

    std::uint64_t value_ = 0xcbf29ce484222325;
    bool ends_in_digit_ = false;
};

}  // namespace gpuspec::db
