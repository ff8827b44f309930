# python/tests/test_stored_ids.py reads case_ids.txt.
if(EXACTOPS_COMMAND AND NOT CMAKE_CROSSCOMPILING)
  find_package(Python3 3.9 COMPONENTS Interpreter QUIET)
  if(Python3_Interpreter_FOUND)
    add_test(NAME stored COMMAND Python3::Interpreter -B
      "${CMAKE_CURRENT_SOURCE_DIR}/suites_test.py" "$<TARGET_FILE:exactops_command>")
  endif()
endif()
