/* Driver probes run in the `gpuspec` executable. A static library cannot see where that was installed, or moved to, so
 * the program that includes these headers tells it. The CMake package defines the folder exactly. Nothing needs
 * calling, but a program can see what it told:
 *
 *     puts(gpuspec_helper_folder_of_headers());
 */
#ifndef GPUSPEC_HELPER_FOLDER_H
#define GPUSPEC_HELPER_FOLDER_H

/* GPUSPEC_HELPER_FOLDER, or else the `bin` folder of the installation that this header is in. */
static inline const char* gpuspec_helper_folder_of_headers(void) {
#ifdef GPUSPEC_HELPER_FOLDER
    return GPUSPEC_HELPER_FOLDER;
#else
    return __FILE__ "/../../../bin";
#endif
}

#ifdef __cplusplus
extern "C++" {
#include <atomic>

namespace gpuspec::detail {

inline std::atomic<const char*> helper_folder = nullptr;
#ifndef GPUSPEC_BUILDING
static const bool helper_folder_told = (helper_folder = gpuspec_helper_folder_of_headers()) != nullptr;
#endif

}  // namespace gpuspec::detail
}
#endif

#endif
