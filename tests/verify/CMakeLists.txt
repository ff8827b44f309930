add_library(exactops_faulty_kernels OBJECT
  arithmetic.cpp
  device.cpp
  mutants/catalogue.cpp
  mutants/elementwise_kernel.cpp
  mutants/eye_kernel.cpp
  mutants/gather_kernel.cpp
  mutants/other_operators.cpp)
exactops_compile(exactops_faulty_kernels)
target_include_directories(exactops_faulty_kernels PUBLIC ..)
target_link_libraries(exactops_faulty_kernels PUBLIC exactops_verify_objects GTest::gtest)

function(exactops_verify_program name)
  add_executable(${name} ${ARGN})
  exactops_compile(${name} UNOPTIMISED)
  target_link_libraries(${name}
    PRIVATE exactops_faulty_kernels exactops_verify_objects GTest::gtest_main)
endfunction()

exactops_verify_program(exactops_verify_tests
  accept_test.cpp
  advice_test.cpp
  cases_test.cpp
  causes_test.cpp
  experiments_test.cpp
  generate_test.cpp
  library_causes_test.cpp
  reference_test.cpp
  report_test.cpp
  round_once_test.cpp
  statements_test.cpp
  strength_test.cpp
  structural_test.cpp
  sweep_test.cpp
  unruly_kernels_test.cpp)
add_test(NAME verify COMMAND exactops_verify_tests)

if(EXACTOPS_MUTANTS)
  exactops_verify_program(exactops_mutants_tests mutants/mutants_test.cpp mutants/two_bugs_test.cpp)
  exactops_verify_program(exactops_score mutants/score.cpp)
  # In two halves, which run side by side. ctest -LE slow leaves them out.
  foreach(half 0 1)
    add_test(NAME mutants_${half} COMMAND exactops_mutants_tests)
    set_tests_properties(mutants_${half} PROPERTIES
      LABELS slow ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${half}")
  endforeach()
endif()

if(EXACTOPS_COMMAND AND NOT CMAKE_CROSSCOMPILING)
  find_package(Python3 3.9 COMPONENTS Interpreter QUIET)
  if(Python3_Interpreter_FOUND)
    foreach(name command directories)
      add_test(NAME ${name} COMMAND Python3::Interpreter -B
        "${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py" "$<TARGET_FILE:exactops_command>")
    endforeach()
    add_test(NAME layers COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py")
  endif()
endif()
