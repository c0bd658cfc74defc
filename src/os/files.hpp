// Paths are UTF-8.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace gpuspec::os {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// As fopen, which on Windows does not take UTF-8.
File open_file(const std::string& path, const char* mode);

/// The first `most` bytes of a system file, trimmed; nothing if it cannot be read.
std::optional<std::string> read_start(const std::string& path, std::size_t most = 4096);

/// A user's text file in pieces, as UTF-8 without a byte order mark; `-` is standard input. UTF-16, which PowerShell's
/// `>` writes, is known by its mark. Throws InputError if the file cannot be read.
void read_text(const std::string& path, const std::function<void(std::string_view)>& take);

/// The same, whole. Also throws InputError if it is larger than `most_mib`.
std::string read_input(const std::string& path, std::size_t most_mib);

/// Writes the file whole or not at all. An existing one keeps its owner and permissions, and must not be read-only.
/// Throws InputError.
void write_whole(const std::string& path, std::string_view contents);

/// Whether both exist, and lead to one file or folder.
bool is_same_file(const std::string& one, const std::string& other);

/// Whether `output` is the regular file that `input` is read from. `-` is standard output and standard input.
bool would_replace(const std::string& output, const std::string& input);

/// The names in a folder, shorter first so that numbers are in order; none if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);
std::vector<std::string> list_folder(const std::string& path, std::error_code& error);

struct FolderEntry {
    enum class Type : unsigned char { file, folder, link, other };
    std::string name;
    Type type = Type::other;
};
/// What a folder holds, by name. Sets `error` if it cannot be read.
std::vector<FolderEntry> folder_entries(const std::string& path, std::error_code& error);

/// Nothing unless it is a regular file, or a link to one.
std::optional<std::uintmax_t> file_size(const std::string& path);

bool exists(const std::string& path);
bool is_regular_file(const std::string& path);
bool is_folder(const std::string& path);

/// The path without links; empty if there is no such file.
std::string real_path(const std::string& path);

/// The path from the root, whether or not there is such a file.
std::string absolute_path(const std::string& path);

/// Changes whenever the file does.
std::string file_stamp(const std::string& path);

// The rest is written for each platform.

/// Why this process could not open a device node for reading and writing. Opens nothing, so wakes nothing.
std::error_code access_error(const std::string& path);

/// The running executable, and the executable or shared library that holds this code. Empty if unknown.
std::string executable_path();
std::string module_path();

}  // namespace gpuspec::os
