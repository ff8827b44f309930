if(NOT TARGET GTest::gtest_main)
  exactops_find_installed(GTest 1.12)
  if(NOT found)
    # Fetched as GTest, it would get a wrong gtest_SOURCE_DIR, and not find its own headers.
    exactops_fetch(googletest google/googletest release-1.12.1 BUILD_GMOCK=OFF INSTALL_GTEST=OFF)
  endif()
endif()

add_executable(exactops_tests
  core/api_test.cpp
  core/copy_test.cpp
  core/definitions_test.cpp
  core/quotient_test.cpp
  core/refusal_test.cpp)
exactops_compile(exactops_tests UNOPTIMISED)
target_include_directories(exactops_tests PRIVATE .)
target_compile_definitions(exactops_tests PRIVATE GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden"
  $<$<BOOL:${EXACTOPS_ASSEMBLES_FP16}>:EXACTOPS_ASSEMBLES_FP16>)
exactops_require_highway()
target_link_libraries(exactops_tests PRIVATE exactops::exactops hwy::hwy GTest::gtest_main)
# Highway includes it again for each target.
set_source_files_properties(core/quotient_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_test(NAME core COMMAND exactops_tests)

# These make their data with the verify library.
if(EXACTOPS_VERIFY)
  target_sources(exactops_tests PRIVATE
    core/allocation_test.cpp
    core/golden_test.cpp
    core/limits_test.cpp
    core/microkernels_test.cpp
    core/plan_test.cpp
    core/property_test.cpp)
  # The tests spend their time in these.
  add_library(exactops_test_support OBJECT support/plans.cpp support/reference.cpp support/scenario.cpp)
  exactops_compile(exactops_test_support)
  target_include_directories(exactops_test_support PRIVATE .)
  target_link_libraries(exactops_test_support PUBLIC exactops_verify_objects GTest::gtest)
  target_link_libraries(exactops_tests PRIVATE exactops_test_support)
  add_test(NAME small_worker_stacks COMMAND exactops_tests --gtest_filter=Property.*OnSeveralThreads)
  set_tests_properties(small_worker_stacks PROPERTIES ENVIRONMENT OMP_STACKSIZE=64K)
endif()

if(NOT MSVC)
  # The definitions are compiled in users' files, under their flags.
  set_source_files_properties(core/definitions_test.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-ffast-math;-ffp-contract=fast")
endif()
if(UNIX AND EXACTOPS_VERIFY)
  target_sources(exactops_tests PRIVATE
    hosts/float_state_test.cpp
    hosts/guard_page_test.cpp
    hosts/small_stack_test.cpp
    hosts/threads_test.cpp)
endif()
if(EXACTOPS_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  target_link_libraries(exactops_tests PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
endif()

# An emulator has threads and a /proc of its own.
if(LINUX AND EXACTOPS_OPENMP AND OpenMP_CXX_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_executable(exactops_first_call_tests hosts/first_call_test.cpp)
  exactops_compile(exactops_first_call_tests UNOPTIMISED)
  target_link_libraries(exactops_first_call_tests PRIVATE
    exactops::exactops hwy::hwy OpenMP::OpenMP_CXX GTest::gtest_main)
  foreach(test AfterAFork KeepsHighwayTargetsDisabled FromAPinnedThread F4_RaisesNoFloatException)
    add_test(NAME first_call.${test} COMMAND exactops_first_call_tests --gtest_filter=*.${test})
  endforeach()
  # LeakSanitizer cannot stop the parent's threads from the child, and takes their memory for lost.
  set_tests_properties(first_call.AfterAFork PROPERTIES
    ENVIRONMENT "EXACTOPS_TEST_FORK_FIRST=1;ASAN_OPTIONS=detect_leaks=0")
endif()

find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(DLPACK_INCLUDE_DIR)
  target_sources(exactops_tests PRIVATE core/dlpack_test.cpp)
  target_include_directories(exactops_tests SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
endif()

# The README's program, and the output that the README shows for it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md")
file(READ "${PROJECT_SOURCE_DIR}/README.md" readme)
string(REGEX MATCH "```cpp\n([^`]*)```" _ "${readme}")
set(readme_program "${CMAKE_MATCH_1}")
if(NOT readme_program MATCHES "// prints ([^\n]+)")
  message(FATAL_ERROR "The README's program must say what it prints")
endif()
set(readme_output "${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT readme.cpp CONTENT "@readme_program@" @ONLY)
add_executable(exactops_readme "${CMAKE_CURRENT_BINARY_DIR}/readme.cpp")
target_link_libraries(exactops_readme PRIVATE exactops::exactops)
add_test(NAME readme COMMAND exactops_readme)
set_tests_properties(readme PROPERTIES PASS_REGULAR_EXPRESSION "^${readme_output}")

# Under an older standard a header says so, and the compiler stops there.
if(NOT MSVC AND NOT CMAKE_CROSSCOMPILING)
  foreach(header exactops dtype shape semantics/eye verify/sweep)
    add_test(NAME under_cxx17.${header} COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -fsyntax-only
      "-I${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/include/exactops/${header}.hpp")
    set_tests_properties(under_cxx17.${header} PROPERTIES
      PASS_REGULAR_EXPRESSION "needs C..20 or later" FAIL_REGULAR_EXPRESSION "error:.*error:.*error:")
  endforeach()
endif()

if(EXACTOPS_COMMAND)
  add_test(NAME selftest COMMAND exactops_command selftest)
endif()

if(EXACTOPS_VERIFY)
  add_subdirectory(io)
  add_subdirectory(stored)
  add_subdirectory(verify)
endif()

find_path(MPFR_INCLUDE_DIR mpfr.h)
if(MPFR_INCLUDE_DIR AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(exhaustive EXCLUDE_FROM_ALL)
endif()
