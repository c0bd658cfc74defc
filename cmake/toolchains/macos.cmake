# zig has macOS's C library and libc++, which is all that gpuspec links to.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos.11.0)
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos.11.0)
# zig's sanitizer and debug information take most of the time.
set(CMAKE_C_FLAGS_INIT "-fno-sanitize=undefined -g0")
# zig 0.17 reads <float.h> only once, so that reading must define all that <cfloat> and <cmath> want of it.
set(CMAKE_CXX_FLAGS_INIT "-fno-sanitize=undefined -g0 -U__STRICT_ANSI__ -include cfloat")
foreach(step CREATE APPEND)
  set(CMAKE_CXX_ARCHIVE_${step} "zig ar qcs <TARGET> <OBJECTS>")
endforeach()
set(CMAKE_CXX_ARCHIVE_FINISH "")
set(CMAKE_INSTALL_NAME_TOOL true)  # CMake wants one, and nothing is installed
include(${CMAKE_CURRENT_LIST_DIR}/cross.cmake)
