# selftest carries the golden vectors with it. One literal a line stays within compilers' limits.
file(GLOB golden_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/golden/*.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${golden_files})
set(golden_lines "")
foreach(file IN LISTS golden_files)
  file(READ "${file}" text)
  string(REGEX REPLACE "#[^\n]*" "" text "${text}")
  string(REGEX REPLACE "([^\r\n]+)" "\"\\1\"," text "${text}")
  string(APPEND golden_lines "${text}")
endforeach()
file(CONFIGURE OUTPUT golden_lines.inc CONTENT "@golden_lines@" @ONLY)

target_include_directories(exactops_verify_unoptimised PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB_RECURSE verify_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  "${CMAKE_CURRENT_LIST_DIR}/*.cpp")
foreach(source IN LISTS verify_sources)
  cmake_path(GET source PARENT_PATH folder)
  if(folder MATCHES "^verify(/report|/files)?$")
    target_sources(exactops_verify_unoptimised PRIVATE ${source})
    continue()
  endif()
  # Each folder is one translation unit, except that three small ones share theirs.
  string(REGEX REPLACE "^verify/(base|generate|compare)$" "elements" group ${folder})
  string(MAKE_C_IDENTIFIER ${group} group)
  target_sources(exactops_verify_optimised PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
