cmake_minimum_required(VERSION 3.20)
project(my_kernel CXX)
find_package(exactops REQUIRED COMPONENTS verify)
find_package(GTest REQUIRED)

add_executable(inv_test inv_test.cpp)
target_link_libraries(inv_test PRIVATE exactops::verify GTest::gtest_main)
enable_testing()
add_test(NAME inv COMMAND inv_test)
