#include "gpuspec/error.hpp"
#include "model/json.hpp"
#include "model/shape.hpp"
#include "model/text.hpp"
#include "output/documents.hpp"
#include "output/rows.hpp"

namespace gpuspec::output {
namespace {

std::string cell_text(const nlohmann::json& value) {
    if (value.is_number_float()) return json_text(shaped(value.get<double>()), false);
    return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

// The parser counts lines from the start of its text, so a fault is found again under the lines that came before.
nlohmann::json parse_document(const Document& document, std::string_view origin) try {
    return parse_json(document.text, origin);
} catch (const InputError&) {
    return parse_json(std::string(document.line - 1, '\n').append(document.text), origin);
}

}  // namespace

void read_json_rows(std::string_view json, std::string_view origin, std::string_view list_key, const TakeRow& take) {
    DocumentSplitter splitter([&](const Document& document) {
        const auto refusal = [&](std::string_view why) {
            return InputError(text::format("{}:{}: {}", origin, document.line, why));
        };
        if (!document.problem.empty()) throw refusal(document.problem);
        const auto add = [&](const nlohmann::json& object) {
            if (!object.is_object()) throw refusal(text::quoted(object.dump()) + " is not an object");
            Row row{document.line};
            for (const auto& [key, value] : object.items())
                row.cells.emplace_back(
                    key, Cell{cell_text(value), value.is_number() ? std::optional(value.get<double>()) : std::nullopt});
            take(row);
        };
        const auto object = parse_document(document, origin);
        const auto list = object.find(list_key);
        if (list == object.end()) return add(object);
        for (const auto& item : *list) add(item);
    });
    splitter.feed(json);
    splitter.finish();
}

ByName<Names> texts_in_json(std::string_view json, std::string_view origin) {
    const auto object = parse_json(json, origin);
    if (!object.is_object()) throw InputError(text::format("{} must be a JSON object", origin));
    ByName<Names> texts;
    for (const auto& [key, value] : object.items()) {
        if (value.is_object()) throw InputError(text::format("{}: {} cannot be an object", origin, text::quoted(key)));
        Names& items = texts.emplace_back(key, Names()).second;
        for (const auto& item : value) items.push_back(cell_text(item));
    }
    return texts;
}

}  // namespace gpuspec::output
