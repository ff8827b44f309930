if(NOT EXACTOPS_VERIFY)
  message(FATAL_ERROR "EXACTOPS_COMMAND needs EXACTOPS_VERIFY")
endif()
if(NOT TARGET CLI11::CLI11)
  exactops_require(CLI11 2.1 CLIUtils/CLI11 v2.1.2 CLI11_INSTALL=OFF)
endif()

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

add_executable(exactops_command
  main.cpp
  arguments.cpp
  check.cpp
  command_line.cpp
  compare.cpp
  gen.cpp
  info.cpp
  progress.cpp
  run.cpp
  selftest.cpp
  show.cpp)
exactops_compile(exactops_command)
target_include_directories(exactops_command PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(exactops_command PRIVATE EXACTOPS_VERSION="${PROJECT_VERSION}")
target_link_libraries(exactops_command PRIVATE exactops_verify_objects CLI11::CLI11)
set_target_properties(exactops_command PROPERTIES OUTPUT_NAME exactops)
