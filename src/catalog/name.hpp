// GPU names as drivers, labels and people write them. docs/catalog.md states the rules.
#pragma once

#include <array>

#include "catalog/catalog.hpp"

namespace gpuspec::db {

inline constexpr std::size_t max_name_bytes = 256;

struct Name {
    NameKey key;
    std::array<std::uint64_t, 2> short_words{};  ///< `key.words` without one and two leading series words, or 0.
    std::string memory_type;                     ///< In lower case: `hbm3`.
    std::uint64_t untyped_words = 0;             ///< `key.words` without that.
    unsigned qualifiers = 0;                     ///< A bit for each of Ti, Laptop, PCIe and the like.
    bool is_generic = true;                      ///< Nothing but brand words: "AMD Radeon Graphics".
    std::string_view vendor;                     ///< What the brand words say.
    int pci_device = 0;                          ///< From `[0x56a1]`.
    bool may_be_respelt = false;                 ///< False where `respelt` would surely give the same name.
    bool is_mig = false;
    bool is_virtual = false;
    int profile_gb = 0;  ///< The memory of a MIG or vGPU profile.
};

Name parse_name(std::string_view text);

/// Whether a word in lower case, or with `may_go_on` the start of one, is a brand or a filler, which names may lack.
bool is_noise(std::string_view word, bool may_go_on);

/// The name with run-together words parted, short forms written out, and no `Rev. A`. Takes at most `max_name_bytes`.
std::string respelt(std::string_view text);

}  // namespace gpuspec::db
