# Sources are compiled in a few large units, so that the libraries' headers are parsed, and their templates made, once a unit.
# Names in anonymous namespaces must therefore be unique within a unit. A folder that is not listed here is a unit of its own.
set(GPUSPEC_UNIT_OF_FOLDERS
    os:model catalog:model
    vendors:detection probes:detection resolve:detection detect:detection subject:detection
    fleet:output roofline:output page:output
    targets:analyses occupancy:analyses require:analyses export:analyses doctor:analyses topology:analyses
    c:commands inspect:commands)

function(gpuspec_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^[a-z].*\\.cpp$")
  foreach(source IN LISTS sources)
    string(REGEX MATCH "^(src/)?([a-z]+)" folder ${source})
    set(unit ${CMAKE_MATCH_2})
    # nlohmann-json costs some seconds in each unit that uses it, so its users are one unit.
    file(STRINGS ${source} uses_json REGEX "^#include .*json\\.hpp")
    if(uses_json AND source MATCHES "^src/")
      set(unit json)
    elseif(source MATCHES "/brand.cpp$")
      set(unit model)
    elseif(source STREQUAL "src/catalog/open.cpp")
      set(unit detection)
    elseif(";${GPUSPEC_UNIT_OF_FOLDERS};" MATCHES ";${unit}:([a-z]+);")
      set(unit ${CMAKE_MATCH_1})
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()
