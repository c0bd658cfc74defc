# What reading a catalog needs is compiled once, for the library and for the tool that compiles data/ into it.
file(GLOB_RECURSE reader_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/model/*.cpp src/os/*.cpp src/catalog/*.cpp
     src/vendors/*/brand.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.cpp)
list(REMOVE_ITEM reader_sources src/catalog/open.cpp src/model/capture_json.cpp src/model/json.cpp src/model/json_writer.cpp
     src/model/shape_json.cpp)
list(REMOVE_ITEM sources ${reader_sources})
if(WIN32)
  list(FILTER reader_sources EXCLUDE REGEX "^src/os/posix/")
else()
  list(FILTER reader_sources EXCLUDE REGEX "^src/os/windows/")
endif()
add_library(gpuspec_reader OBJECT ${reader_sources})
gpuspec_unite_folders(gpuspec_reader)
target_compile_definitions(gpuspec_private INTERFACE GPUSPEC_BUILDING)
target_link_libraries(gpuspec_reader PRIVATE gpuspec_private)

set(GPUSPEC_CATALOG_COMPILER "" CACHE FILEPATH "A native gpuspec_compile_catalog, for a cross build without an emulator")
set(catalog_compiler ${GPUSPEC_CATALOG_COMPILER})
if(NOT catalog_compiler)
  set(catalog_compiler gpuspec_compile_catalog)
  add_executable(gpuspec_compile_catalog tools/compile_catalog.cpp)
  target_link_libraries(gpuspec_compile_catalog PRIVATE gpuspec_reader gpuspec_private ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
endif()
file(GLOB_RECURSE catalog_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} data/*.toml)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/built_in_catalog.cpp
                   COMMAND ${catalog_compiler} ${PROJECT_BINARY_DIR}/built_in_catalog.cpp ${catalog_files}
                   DEPENDS ${catalog_compiler} ${catalog_files}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Checking and compiling the catalog")

file(GLOB page_files CONFIGURE_DEPENDS src/page/*.html src/page/*.css src/page/*.js)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/page_text.cpp
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=src/page -DOUTPUT=${PROJECT_BINARY_DIR}/page_text.cpp -P cmake/embed_page.cmake
                   DEPENDS ${page_files} cmake/embed_page.cmake
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Embedding the catalog's page" VERBATIM)

add_library(gpuspec ${sources} $<TARGET_OBJECTS:gpuspec_reader> ${PROJECT_BINARY_DIR}/built_in_catalog.cpp
                    ${PROJECT_BINARY_DIR}/page_text.cpp)
gpuspec_unite_folders(gpuspec)
set_target_properties(gpuspec PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                                         DEFINE_SYMBOL "" WINDOWS_EXPORT_ALL_SYMBOLS ON)
target_compile_features(gpuspec PUBLIC cxx_std_20)
target_include_directories(gpuspec PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(gpuspec PRIVATE $<BUILD_INTERFACE:gpuspec_private> ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
if(NOT BUILD_SHARED_LIBS)
  # A project of C alone does not link the C++ runtime by itself.
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  foreach(name IN LISTS cxx_runtime)
    target_link_libraries(gpuspec INTERFACE $<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${name}>>)
  endforeach()
endif()
target_compile_definitions(gpuspec_reader PRIVATE GPUSPEC_VERSION="${PROJECT_VERSION}")

add_library(gpuspec_arch INTERFACE)
add_library(gpuspec::arch ALIAS gpuspec_arch)
set_target_properties(gpuspec_arch PROPERTIES EXPORT_NAME arch)
target_compile_features(gpuspec_arch INTERFACE cxx_std_17)
target_include_directories(gpuspec_arch INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# Where the library looks for its helper. A package's build folder is temporary, so anyone could later put a program there.
set(helper_name gpuspec${CMAKE_EXECUTABLE_SUFFIX})
file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
if(NOT GPUSPEC_FOR_PACKAGE AND NOT SKBUILD)
  set(built_helper ${PROJECT_BINARY_DIR}/${helper_name})
endif()
if(NOT SKBUILD)
  set(installed_helper ${CMAKE_INSTALL_FULL_BINDIR}/${helper_name})
endif()
set_property(SOURCE src/helper/helper.cpp PROPERTY COMPILE_DEFINITIONS
             GPUSPEC_HELPER_NAME="${helper_name}" GPUSPEC_LIB_TO_BIN="${lib_to_bin}"
             GPUSPEC_BUILT_HELPER="${built_helper}" GPUSPEC_INSTALLED_HELPER="${installed_helper}")
