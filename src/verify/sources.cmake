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
# Nobody waits for reports, files, declarations or the weighing of evidence, and they compile in a
# third of the time without the optimiser.
set(unoptimised_sources
  "[a-z_]+" "report/.*" "files/.*" signature/declared_signature signature/blind_spots
  cases/option_notes cases/selection run/isolation run/child_process run/fork_hazards run/crash_notice
  observe/case_loop diagnose/conditions diagnose/diagnosis diagnose/experiments diagnose/explain
  diagnose/group_by_cause diagnose/kernel_causes diagnose/rounding_remedies causes/table)
list(JOIN unoptimised_sources "|" unoptimised_sources)
foreach(source IN LISTS verify_sources)
  if(source MATCHES "^verify/(${unoptimised_sources})[.]cpp$")
    target_sources(exactops_verify_unoptimised PRIVATE ${source})
    continue()
  endif()
  # Neighbouring folders share a translation unit, since each unit compiles the headers anew.
  cmake_path(GET source PARENT_PATH group)
  string(REGEX REPLACE "^verify/(base|generate|compare)$" "elements" group ${group})
  string(REGEX REPLACE "^verify/(operators|faults|signature)$" "operators" group ${group})
  string(REGEX REPLACE "^verify/(cases|run|observe)$" "sweep" group ${group})
  string(REGEX REPLACE "^verify/(diagnose|causes)$" "diagnosis" group ${group})
  string(MAKE_C_IDENTIFIER ${group} group)
  target_sources(exactops_verify_optimised PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
