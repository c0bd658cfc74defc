#include "model/json.hpp"

#include <cmath>

#include "gpuspec/error.hpp"
#include "model/text.hpp"

namespace gpuspec {
namespace {

// Looks before parsing, since the parser's own callback takes quadratic time on long arrays.
void check_limits(std::string_view text, std::string_view origin) {
    static constexpr auto is_special = text::byte_set("\"\\[]{},");
    int depth = 0, values = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (!is_special[static_cast<unsigned char>(c)]) [[likely]]
            continue;
        if (c == '"') {
            in_string = !in_string;
        } else if (in_string) {
            i += c == '\\' ? 1 : 0;
        } else if (c == ']' || c == '}') {
            --depth;
        } else if (c == '[' || c == '{' || c == ',') {
            if (c != ',' && ++depth > max_json_depth)
                throw InputError(text::format("{}: nested deeper than {} levels", origin, max_json_depth));
            if (++values > max_json_values)
                throw InputError(text::format("{}: more than the limit of {} values", origin, max_json_values));
        }
    }
}

}  // namespace

nlohmann::json parse_json(std::string_view text, std::string_view origin) {
    check_limits(text, origin);
    try {
        return nlohmann::json::parse(text);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view cause = error.what();
        throw InputError(text::format("{}: {}", origin, text::printable(cause.substr(cause.find(']') + 2, 300))));
    }
}

std::optional<std::int64_t> as_whole(double number) {
    if (number != std::floor(number) || std::abs(number) >= 9e18) return {};
    return static_cast<std::int64_t>(number);
}

std::string dump(const Json& json, bool indented) {
    std::string text = json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
    if (indented) text += '\n';
    return text;
}

}  // namespace gpuspec
