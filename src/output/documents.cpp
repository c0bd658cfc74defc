#include "output/documents.hpp"

#include <utility>

#include "gpuspec/error.hpp"
#include "model/text.hpp"

namespace gpuspec::output {
namespace {

constexpr auto is_special = text::byte_set("\"\\{}\n");

bool value_may_follow(std::string_view json) { return text::contains("[,:", {&text::trim(json).back(), 1}); }

}  // namespace

void DocumentSplitter::feed(std::string_view piece) {
    for (std::size_t at = 0; at < piece.size();) {
        if (depth_ == 0)
            scan_between(piece, at);
        else
            scan_object(piece, at);
    }
}

void DocumentSplitter::finish() {
    if (depth_ > 0)
        emit("it is cut short");
    else if (open_arrays_ > 0 && !in_junk_)
        take_({{}, line_, "the array is cut short"});
}

void DocumentSplitter::scan_between(std::string_view piece, std::size_t& at) {
    if (++skipped_ > most_mib << 20) throw InputError(text::format("it has no JSON object within {} MiB", most_mib));
    const char c = piece[at++];
    if (c == '\n') {
        ++line_;
        skipping_line_ = false;
    } else if (skipping_line_) {
        return;
    } else if (c == '{' && (at_line_start_ || !in_junk_)) {
        text_.assign(1, c);
        first_line_ = line_;
        depth_ = 1;
        skipped_ = 0;
        in_string_ = escaped_ = in_junk_ = false;
    } else if (c == '[' || c == ']') {
        if (!in_junk_) open_arrays_ += c == '[' ? 1 : -1;
    } else if (!text::contains(" \t\r,\xef\xbb\xbf", {&c, 1})) {  // each of several joined files may start with a BOM
        if (!in_junk_) take_({{}, line_, "this is not a JSON object in UTF-8"});
        in_junk_ = skipping_line_ = true;
        open_arrays_ = 0;
    }
    at_line_start_ = c == '\n';
}

// Returns at the end of the object or of the piece, or before a brace at the margin.
void DocumentSplitter::scan_object(std::string_view piece, std::size_t& position) {
    const std::size_t start = position;
    if (piece[start] == '{' && text_.back() == '\n' && !value_may_follow(text_))
        return emit("it is cut short");  // no value can stand here, so this is the next object

    std::size_t at = start;
    if (std::exchange(escaped_, false) && piece[at] != '\n') ++at;
    while (depth_ > 0) {
        while (at < piece.size() && !is_special[static_cast<unsigned char>(piece[at])]) ++at;
        if (at == piece.size()) break;
        const char c = piece[at++];
        if (c == '"') {
            in_string_ = !in_string_;
        } else if (c == '\n') {
            ++line_;
            in_string_ = false;
            if (piece.substr(at).starts_with('{')) break;
        } else if (c == '\\') {
            escaped_ = true;
            break;
        } else if (!in_string_) {
            depth_ += c == '{' ? 1 : -1;
        }
    }
    text_.append(piece, start, at - start);
    position = at;
    if (depth_ == 0) {
        emit();
    } else if (text_.size() > most_mib << 20) {
        emit(text::format("it is larger than the limit of {} MiB", most_mib));
        in_junk_ = skipping_line_ = true;
    }
}

void DocumentSplitter::emit(std::string_view problem) {
    depth_ = 0;
    take_({text_, first_line_, problem});
}

}  // namespace gpuspec::output
