# The cases are made with the verify library.
if(NOT EXACTOPS_VERIFY)
  return()
endif()

if(NOT TARGET benchmark::benchmark)
  exactops_require(benchmark 1.7 google/benchmark v1.7.1
    BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_INSTALL=OFF BENCHMARK_ENABLE_WERROR=OFF)
endif()

option(EXACTOPS_BENCH_PEERS "Also measure the machine's limit, and Eigen, XNNPACK and libtorch if found" OFF)
set(EXACTOPS_BENCH_MARCH native CACHE STRING "The processor that the peers are compiled for")
set(EXACTOPS_LIBTORCH "" CACHE PATH "The folder that holds libtorch's include and lib")

add_executable(exactops_bench main.cpp cases.cpp workload.cpp)
exactops_compile(exactops_bench)
target_link_libraries(exactops_bench PRIVATE exactops_verify_objects benchmark::benchmark)

add_executable(exactops_bench_sweep verify_sweep.cpp)
exactops_compile(exactops_bench_sweep UNOPTIMISED)
target_link_libraries(exactops_bench_sweep PRIVATE exactops_verify_objects)

if(NOT EXACTOPS_BENCH_PEERS)
  return()
endif()

# The peers get the best flags for this machine. The library keeps its own.
function(add_peer name)
  add_library(exactops_bench_${name} OBJECT peers/${name}.cpp)
  target_include_directories(exactops_bench_${name} PRIVATE . "${PROJECT_SOURCE_DIR}/src")
  target_compile_options(exactops_bench_${name} PRIVATE -O3 -march=${EXACTOPS_BENCH_MARCH} -Wall)
  target_link_libraries(exactops_bench_${name} PUBLIC exactops::exactops ${ARGN})
  target_link_libraries(exactops_bench PRIVATE exactops_bench_${name})
endfunction()

add_peer(limit)

find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  add_peer(eigen Eigen3::Eigen)
  # GCC 12 warns about its own AVX-512 intrinsics.
  target_compile_options(exactops_bench_eigen PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()

# Later versions than Debian 12's replaced the functions that the peer calls.
find_library(XNNPACK_LIBRARY XNNPACK)
if(XNNPACK_LIBRARY)
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles([[
    #include <xnnpack.h>
    decltype(xnn_setup_multiply_nd_f16(0, 0, 0, 0, 0, 0, 0, 0, 0)) status;
    int main() {}]] EXACTOPS_HAS_XNNPACK_MULTIPLY)
  if(EXACTOPS_HAS_XNNPACK_MULTIPLY)
    add_peer(xnnpack "${XNNPACK_LIBRARY}")
  endif()
endif()

if(EXACTOPS_LIBTORCH)
  find_library(TORCH_CPU torch_cpu PATHS "${EXACTOPS_LIBTORCH}/lib" NO_DEFAULT_PATH REQUIRED)
  find_library(TORCH_C10 c10 PATHS "${EXACTOPS_LIBTORCH}/lib" NO_DEFAULT_PATH REQUIRED)
  add_peer(libtorch "${TORCH_CPU}" "${TORCH_C10}")
  # After the system's folders, since this one has its own copies of fmt and others.
  target_compile_options(exactops_bench_libtorch PRIVATE
    "SHELL:-idirafter \"${EXACTOPS_LIBTORCH}/include\""
    "SHELL:-idirafter \"${EXACTOPS_LIBTORCH}/include/torch/csrc/api/include\"")
  # It needs a newer C++ runtime than the compiler's, which it finds beside itself when run.
  target_link_options(exactops_bench PRIVATE "LINKER:--allow-shlib-undefined" "LINKER:--disable-new-dtags")
endif()
