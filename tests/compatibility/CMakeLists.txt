# Programs written against release 0.1.0, and files that it wrote. They are frozen: if one fails to
# compile or to pass, a user's program would too, so mend the library and leave the test as it is.
# They hold no report's text and no count of cases, which may change.
add_executable(exactops_compatibility_tests library_test.cpp verify_test.cpp)
exactops_compile(exactops_compatibility_tests)
exactops_cold(exactops_compatibility_tests)
target_link_libraries(exactops_compatibility_tests PRIVATE
  exactops::semantics exactops::exactops exactops::verify GTest::gtest_main)
if(DLPACK_INCLUDE_DIR)
  target_sources(exactops_compatibility_tests PRIVATE dlpack_test.cpp)
  target_include_directories(exactops_compatibility_tests SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
endif()
add_test(NAME compatibility COMMAND exactops_compatibility_tests)

if(EXACTOPS_COMMAND AND NOT CMAKE_CROSSCOMPILING)
  find_package(Python3 3.9 COMPONENTS Interpreter QUIET)
  if(Python3_Interpreter_FOUND)
    add_test(NAME compatibility_command COMMAND Python3::Interpreter -B
      "${CMAKE_CURRENT_SOURCE_DIR}/command_test.py" "$<TARGET_FILE:exactops_command>")
  endif()
endif()
