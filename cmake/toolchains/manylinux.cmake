# conda-forge's GCC and Debian's libraries, as scripts/release lays them out and names them in the environment.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR $ENV{GPUSPEC_RELEASE_ARCH})
set(CMAKE_CXX_COMPILER $ENV{GPUSPEC_RELEASE_WORK}/tools/bin/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR $ENV{GPUSPEC_RELEASE_WORK}/tools/bin/run-${CMAKE_SYSTEM_PROCESSOR})
# The programs that run during the build need a newer libstdc++ than this machine has.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")
set(CMAKE_FIND_ROOT_PATH $ENV{GPUSPEC_RELEASE_WORK}/libraries $ENV{GPUSPEC_RELEASE_WORK}/tools)
set(CMAKE_LIBRARY_PATH /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/cross.cmake)
