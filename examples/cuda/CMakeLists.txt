cmake_minimum_required(VERSION 3.20)
project(my_cuda_kernel CXX CUDA)
set(CMAKE_CUDA_STANDARD 20)
# CMake knows this flag of nvcc only from 3.25.2 on.
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
find_package(exactops REQUIRED COMPONENTS verify)
find_package(GTest REQUIRED)

add_executable(atan_grad_test atan_grad_test.cu)
target_link_libraries(atan_grad_test PRIVATE exactops::verify GTest::gtest_main)
enable_testing()
add_test(NAME atan_grad COMMAND atan_grad_test)
