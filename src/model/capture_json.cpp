// A capture's file, and a record as a line of the helper's output.
#include "gpuspec/error.hpp"
#include "model/capture.hpp"
#include "model/json.hpp"
#include "model/json_writer.hpp"
#include "model/text.hpp"

namespace gpuspec {
namespace {

constexpr int capture_version = 1;

void write_record(JsonWriter& json, const Record& record) {
    json.object([&] {
        for (const auto& [key, value] : record.values) json.key(key).text(value);
    });
}

void write_answers(JsonWriter& json, const Answers& answers) {
    json.key("name").text(answers.name);
    json.key("status").text(to_string(answers.status));
    json.key("detail").text(answers.detail);
    json.key("remedy").text(answers.remedy);
    json.key("records").list([&] {
        for (const Record& record : answers.records) write_record(json, record);
    });
}

Record read_record(const nlohmann::json& object) {
    Record record;
    for (const auto& [key, value] : object.get_ref<const nlohmann::json::object_t&>())
        record.values.emplace_hint(record.values.end(), key, value.get_ref<const std::string&>());
    return record;
}

Answers read_answers(const nlohmann::json& object) {
    Answers answers;
    answers.name = object.at("name").get<std::string>();
    answers.status = parse<ProbeStatus>(object.at("status").get<std::string>(), "probe status");
    answers.detail = object.value("detail", "");
    answers.remedy = object.value("remedy", "");
    const auto& records = object.at("records").get_ref<const nlohmann::json::array_t&>();
    if (records.size() > max_devices) throw InputError(text::format("more than {} devices", max_devices));
    for (const auto& record : records) answers.records.push_back(read_record(record));
    return answers;
}

}  // namespace

std::string capture_to_json(const Capture& capture) {
    return json_object([&](JsonWriter& json) {
        json.key("gpuspec_capture").value(shaped(capture_version));
        json.key("written_by").text(version());
        write_record(json.key("environment"), capture.environment);
        json.key("probes").list([&] {
            for (const Answers& answers : capture.probes) json.object([&] { write_answers(json, answers); });
        });
    });
}

Capture capture_from_json(std::string_view json, std::string_view origin) {
    const auto document = parse_json(json, origin);
    if (!document.contains("gpuspec_capture")) throw InputError(text::format("{}: not a capture of a machine", origin));
    if (document["gpuspec_capture"] != capture_version)
        throw InputError(text::format("{}: gpuspec {} reads only version {} of the capture format", origin, version(),
                                      capture_version));
    Capture capture;
    try {
        capture.environment = read_record(document.at("environment"));
        for (const auto& probe : document.at("probes")) capture.probes.push_back(read_answers(probe));
    } catch (const std::exception& error) {
        throw InputError(
            text::format("{}: damaged capture (after {} probes): {}", origin, capture.probes.size(), error.what()));
    }
    return capture;
}

std::string record_to_line(const Record& record) {
    JsonWriter json(false);
    write_record(json, record);
    return json.finish();
}

std::optional<Record> record_from_line(std::string_view line) {
    try {
        return read_record(parse_json(line, "helper"));
    } catch (const std::exception&) {
        return {};
    }
}

}  // namespace gpuspec
