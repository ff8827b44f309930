# A parent project whose flags would change floating-point results, if they could.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX)

if(NOT CMAKE_CROSSCOMPILING)
  string(APPEND CMAKE_CXX_FLAGS " -march=native")
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-Ofast")
add_compile_options(-ffp-contract=fast)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)

set(EXACTOPS_TESTS ON)
enable_testing()
add_subdirectory(../../.. exactops)
