#include "os/files.hpp"

#include <utf8.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <thread>

#include "gpuspec/error.hpp"
#include "model/text.hpp"

#ifdef _WIN32
#include "os/windows/win32.hpp"
#else
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace gpuspec::os {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32
fs::path to_path(const std::string& path) { return widen(path); }
std::string to_text(const fs::path& path) { return narrow(path.native()); }
#else
fs::path to_path(const std::string& path) { return path; }
std::string to_text(const fs::path& path) { return path.string(); }
#endif

std::optional<std::string> read_up_to(std::FILE* file, std::size_t most) {
    std::string contents;
    for (std::size_t step = 1024; contents.size() < most && !std::feof(file); step *= 4) {
        const std::size_t size = contents.size();
        contents.resize(std::min(size + step, most));
        contents.resize(size + std::fread(&contents[size], 1, contents.size() - size, file));
        if (std::ferror(file)) return {};
    }
    return contents;
}

[[noreturn]] void fail(std::string_view verb, const std::string& path, std::error_code error) {
    throw InputError(text::format("cannot {} {}: {}", verb, text::printable(path), error.message()));
}

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_to(File file, std::string_view contents) {
    const bool written = file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
                         std::fclose(file.release()) == 0;
    return written ? std::error_code() : last_error();
}

// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path behind_links(fs::path path) {
    constexpr int most_links = 40;
    std::error_code ignored;
    for (int links = 0; links < most_links && fs::is_symlink(path, ignored); ++links)
        path = path.parent_path() / fs::read_symlink(path, ignored);
    return path;
}

// On Windows a new file takes its rights from its folder.
bool take_owner_and_permissions([[maybe_unused]] std::FILE* draft, [[maybe_unused]] const fs::path& original) {
#ifdef _WIN32
    return true;
#else
    struct stat old = {}, own = {};
    if (stat(original.c_str(), &old) != 0 || fstat(fileno(draft), &own) != 0) return true;
    const bool is_owned_alike = old.st_uid == own.st_uid && old.st_gid == own.st_gid;
    if (!is_owned_alike && fchown(fileno(draft), old.st_uid, old.st_gid) != 0) return false;
    fchmod(fileno(draft), old.st_mode & 07777);
    return true;
#endif
}

void replace_file(const std::string& path, std::string_view contents) {
    std::error_code error, ignored;
    const fs::path target = behind_links(to_path(path));
    // A dot file with another ending, which collectors that watch the folder pass over.
    const auto draft = target.parent_path() / text::format(".gpuspec.{:x}.tmp", std::random_device()());
    File file = open_file(to_text(draft), "wbx");
    if (!file) fail("write", path, last_error());
    const bool is_owned = take_owner_and_permissions(file.get(), target);
    error = is_owned ? write_to(std::move(file), contents) : last_error();
    if (!error) fs::rename(draft, target, error);
    if (!error) return;
    fs::remove(draft, ignored);
    fail(is_owned ? "write" : "keep the owner of", path, error);
}

/// Turns the pieces of a UTF-16 file into UTF-8.
struct Utf16 {
    bool is_big_endian;
    std::u16string units = {};

    std::string decode(std::string_view piece, bool is_last) {
        for (std::size_t i = 0; i + 1 < piece.size(); i += 2)
            units += static_cast<char16_t>(static_cast<unsigned char>(piece[i + !is_big_endian]) << 8 |
                                           static_cast<unsigned char>(piece[i + is_big_endian]));
        const bool awaits_pair = !is_last && !units.empty() && (units.back() & 0xfc00) == 0xd800;
        std::string text = utf8::utf16to8(units.substr(0, units.size() - awaits_pair));
        units.erase(0, units.size() - awaits_pair);
        return text;
    }
};

// These may lead to a regular file, but one that the shell has open and goes on writing to.
bool names_a_descriptor(std::string_view path) {
    return path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
           path.starts_with("/proc/self/fd/");
}

}  // namespace

File open_file(const std::string& path, const char* mode) {
#ifdef _WIN32
    std::wstring wide_mode = widen(mode) + L'N';  // not inherited
#ifndef _UCRT
    std::erase(wide_mode, L'x');  // the older C runtime refuses it
#endif
    return File(_wfopen(widen(path).c_str(), wide_mode.c_str()));
#else
    return File(std::fopen(path.c_str(), (std::string(mode) + 'e').c_str()));  // not inherited
#endif
}

std::optional<std::string> read_start(const std::string& path, std::size_t most) {
    const File file = open_file(path, "rb");
    const auto contents = file ? read_up_to(file.get(), most) : std::nullopt;
    if (!contents) return {};
    return std::string(text::trim(*contents));
}

void read_text(const std::string& path, const std::function<void(std::string_view)>& take) try {
    const File file = path == "-" ? nullptr : open_file(path, "rb");
    std::FILE* stream = path == "-" ? stdin : file.get();
    if (!stream) fail("read", path, last_error());
    std::optional<Utf16> utf16;
    std::array<char, 1 << 16> buffer;
    for (bool is_first = true; is_first || !std::feof(stream); is_first = false) {
        std::string_view piece(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), stream));
        if (std::ferror(stream)) fail("read", path, last_error());
        if (is_first && (piece.starts_with("\xff\xfe") || piece.starts_with("\xfe\xff"))) utf16 = {piece[0] == '\xfe'};
        const std::string decoded = utf16 ? utf16->decode(piece, std::feof(stream) != 0) : std::string();
        if (utf16) piece = decoded;
        take(piece.substr(is_first && piece.starts_with("\xef\xbb\xbf") ? 3 : 0));
    }
} catch (const utf8::exception&) {
    throw InputError(text::format("{} starts as UTF-16, but does not go on so", text::printable(path)));
}

std::string read_input(const std::string& path, std::size_t most_mib) {
    std::string contents;
    read_text(path, [&](std::string_view piece) {
        if (contents.size() + piece.size() > most_mib << 20)
            throw InputError(text::format("{} is larger than the limit of {} MiB", text::printable(path), most_mib));
        contents += piece;
    });
    return contents;
}

void write_whole(const std::string& path, std::string_view contents) {
    std::error_code ignored;
    const auto status = fs::status(to_path(path), ignored);
    // A pipe or a device cannot be replaced.
    if (names_a_descriptor(path) || (fs::exists(status) && !fs::is_regular_file(status))) {
        const auto error = write_to(open_file(path, names_a_descriptor(path) ? "ab" : "wb"), contents);
        if (error && error != std::errc::broken_pipe) fail("write", path, error);
        return;
    }
    // Renaming needs no right to the file, and root has every right, so neither would notice.
    constexpr auto writable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if (fs::exists(status) && ((status.permissions() & writable) == fs::perms::none || access_error(path)))
        throw InputError(text::format("cannot write {}: it is read-only", text::printable(path)));
    replace_file(path, contents);
}

bool is_same_file(const std::string& one, const std::string& other) {
    std::error_code ignored;
    return fs::equivalent(to_path(one), to_path(other), ignored);
}

bool would_replace(const std::string& output, const std::string& input) {
    return output != "-" && is_regular_file(output) && is_same_file(output, input == "-" ? "/dev/stdin" : input);
}

std::vector<std::string> list_folder(const std::string& path) {
    std::error_code ignored;
    return list_folder(path, ignored);
}

std::vector<std::string> list_folder(const std::string& path, std::error_code& error) {
    std::vector<std::string> names;
    for (fs::directory_iterator entry(to_path(path), error), end; !error && entry != end; entry.increment(error))
        names.push_back(to_text(entry->path().filename()));
    std::ranges::sort(names, {},
                      [](const std::string& name) { return std::pair(name.size(), std::string_view(name)); });
    return names;
}

std::vector<FolderEntry> folder_entries(const std::string& path, std::error_code& error) {
    using enum FolderEntry::Type;
    std::vector<FolderEntry> entries;
    std::error_code ignored;
    for (fs::directory_iterator entry(to_path(path), error), end; !error && entry != end; entry.increment(error)) {
        entries.push_back({to_text(entry->path().filename()), entry->is_symlink(ignored)        ? link
                                                              : entry->is_directory(ignored)    ? folder
                                                              : entry->is_regular_file(ignored) ? file
                                                                                                : other});
    }
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return entries;
}

std::optional<std::uintmax_t> file_size(const std::string& path) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(to_path(path), error);
    return error ? std::nullopt : std::optional(size);
}

bool exists(const std::string& path) {
    std::error_code ignored;
    return fs::exists(to_path(path), ignored);
}

bool is_regular_file(const std::string& path) {
    std::error_code ignored;
    return fs::is_regular_file(to_path(path), ignored);
}

bool is_folder(const std::string& path) {
    std::error_code ignored;
    return fs::is_directory(to_path(path), ignored);
}

std::string real_path(const std::string& path) {
    std::error_code ignored;
    return to_text(fs::canonical(to_path(path), ignored));
}

std::string absolute_path(const std::string& path) {
    std::error_code error;
    const fs::path absolute = fs::absolute(to_path(path), error);
    return error ? path : to_text(absolute);
}

std::string file_stamp(const std::string& path) {
    std::error_code ignored;
    const fs::path file = fs::absolute(to_path(path), ignored);
    const auto written = fs::last_write_time(file, ignored);
    // File times tick coarsely. Waiting out the tick gives any later write another time.
    constexpr std::chrono::milliseconds tick(16);
    if (const auto now = fs::file_time_type::clock::now(); written <= now && written > now - tick)
        std::this_thread::sleep_for(written + tick - now);
    return text::format("{} {} {}", to_text(file), static_cast<long long>(written.time_since_epoch().count()),
                        fs::file_size(file, ignored));
}

}  // namespace gpuspec::os
