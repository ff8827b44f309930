add_executable(exactops_io_tests files_test.cpp raw_test.cpp parse_test.cpp)
exactops_compile(exactops_io_tests)
target_include_directories(exactops_io_tests PRIVATE ..)
target_compile_definitions(exactops_io_tests PRIVATE
  EXACTOPS_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/files")
target_link_libraries(exactops_io_tests PRIVATE exactops_verify_objects GTest::gtest_main)
add_test(NAME io COMMAND exactops_io_tests)

# Only so that the compiler and clang-tidy see it. tools/fuzz.sh builds the fuzzer itself.
add_library(exactops_fuzz_objects OBJECT ../fuzz/parsers_fuzz.cpp)
exactops_compile(exactops_fuzz_objects)
target_link_libraries(exactops_fuzz_objects PRIVATE exactops_verify_objects)
