add_executable(exactops_verify_tests
  accept_test.cpp
  causes_test.cpp
  device.cpp
  generate_test.cpp
  report_test.cpp)
exactops_compile(exactops_verify_tests)
target_include_directories(exactops_verify_tests PRIVATE ..)
target_link_libraries(exactops_verify_tests PRIVATE exactops_verify_objects GTest::gtest_main)
add_test(NAME verify COMMAND exactops_verify_tests)

if(EXACTOPS_COMMAND AND NOT CMAKE_CROSSCOMPILING)
  find_package(Python3 3.9 COMPONENTS Interpreter QUIET)
  if(Python3_Interpreter_FOUND)
    add_test(NAME command COMMAND Python3::Interpreter
      "${CMAKE_CURRENT_SOURCE_DIR}/command_test.py" "$<TARGET_FILE:exactops_command>")
  endif()
endif()
