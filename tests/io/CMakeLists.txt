add_executable(exactops_io_tests
  dumps_test.cpp
  files_test.cpp
  npz_test.cpp
  parse_test.cpp
  raw_test.cpp
  save_test.cpp)
exactops_compile(exactops_io_tests UNOPTIMISED)
target_include_directories(exactops_io_tests PRIVATE ..)
target_compile_definitions(exactops_io_tests PRIVATE
  EXACTOPS_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/files")
target_link_libraries(exactops_io_tests PRIVATE exactops_verify_objects GTest::gtest_main)
add_test(NAME io COMMAND exactops_io_tests)
if(TARGET exactops_libzip)
  target_compile_definitions(exactops_io_tests PRIVATE EXACTOPS_HAS_LIBZIP)
endif()

find_package(Python3 3.9 COMPONENTS Interpreter QUIET)
if(EXACTOPS_COMMAND AND Python3_Interpreter_FOUND)
  add_test(NAME process COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/process_test.py"
    ${CMAKE_CROSSCOMPILING_EMULATOR} "$<TARGET_FILE:exactops_command>")
endif()

# Every build compiles it, and tools/fuzz.sh links it with libFuzzer.
add_library(exactops_fuzz_objects OBJECT ../fuzz/parsers_fuzz.cpp)
exactops_compile(exactops_fuzz_objects UNOPTIMISED)
target_link_libraries(exactops_fuzz_objects PRIVATE exactops_verify_objects)
if(EXACTOPS_FUZZ)
  add_executable(exactops_fuzz)
  target_link_libraries(exactops_fuzz PRIVATE exactops_fuzz_objects exactops_verify_objects)
  target_link_options(exactops_fuzz PRIVATE -fsanitize=fuzzer)
endif()
