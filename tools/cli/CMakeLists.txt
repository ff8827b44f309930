if(NOT EXACTOPS_VERIFY)
  message(FATAL_ERROR "EXACTOPS_COMMAND needs EXACTOPS_VERIFY")
endif()
if(NOT TARGET CLI11::CLI11)
  exactops_require(CLI11 2.1 CLIUtils/CLI11 v2.1.2 CLI11_INSTALL=OFF)
endif()

add_executable(exactops_command
  main.cpp
  arguments.cpp
  check.cpp
  command_line.cpp
  commands.cpp
  gen.cpp
  progress.cpp)
exactops_compile(exactops_command UNOPTIMISED)
target_link_libraries(exactops_command PRIVATE exactops_verify_objects CLI11::CLI11)
set_target_properties(exactops_command PROPERTIES OUTPUT_NAME exactops)
if(MINGW)
  # It starts at wmain.
  target_link_options(exactops_command PRIVATE -municode)
endif()
