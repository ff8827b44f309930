# Highway compiles each of these once for every target.
set(vector_sources
  backends/simd/float_products.cpp
  backends/simd/other_operators.cpp
  backends/simd/targets.cpp)

# The verify library and the tests call these too.
set(internal_sources
  core/cache.cpp
  core/fmt.cpp
  core/inference.cpp
  core/threads.cpp
  core/validate.cpp
  loop/nest.cpp
  loop/plan.cpp
  loop/tile_plan.cpp
  loop/tiles.cpp)

add_library(exactops
  ${vector_sources}
  ${internal_sources}
  backends/simd/cache_control.cpp
  backends/simd/divider.cpp
  backends/simd/float16_arithmetic.cpp
  backends/simd/rows/output_prefetch.cpp
  backends/simd/rows/padded.cpp
  backends/simd/rows/streaming_plan.cpp
  backends/registry.cpp
  backends/scalar/scalar.cpp
  core/tensor.cpp
  core/view.cpp
  loop/buffering.cpp
  loop/engine.cpp
  loop/overlap.cpp
  ops/atan_grad.cpp
  ops/call.cpp
  ops/copy.cpp
  ops/eye.cpp
  ops/interleaved_mrope.cpp
  ops/inv.cpp
  ops/mrope_columns.cpp
  ops/mrope_selector.cpp
  ops/mul.cpp)
exactops_compile(exactops OPERATORS)
exactops_publish(exactops exactops)
target_link_libraries(exactops PUBLIC exactops::semantics)
# cmake/install.cmake names the dependencies of the installed libraries.
target_link_libraries(exactops PRIVATE "$<BUILD_INTERFACE:hwy::hwy;exactops_fmt_headers>")

# These define what a header has only declared, or include themselves again.
set_source_files_properties(core/fmt.cpp ${vector_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(NOT MSVC)
  # GCC's vectoriser fuses a complex product whatever -ffp-contract says. Link-time optimisation
  # would compile these files again, with the program's flags. The speed of a short loop depends on
  # where it starts.
  set_source_files_properties(${vector_sources} PROPERTIES
    COMPILE_OPTIONS "-fno-tree-vectorize;-fno-tree-slp-vectorize;-fno-lto;-falign-loops=32")
  set_source_files_properties(core/fmt.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  # A wide load of sizes that were just stored one by one stalls, which a small call notices.
  target_compile_options(exactops PRIVATE -fno-tree-slp-vectorize)
endif()

# The avx3_fp16 backend needs binutils 2.38 or Clang 14. On Arm this tries neon_fp16's instruction.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles([[
  int main() {
  #ifdef __aarch64__
    asm(".arch_extension fp16");
    asm("fmul v0.8h, v1.8h, v2.8h");
  #else
    asm("vmulph %zmm0, %zmm1, %zmm2");
  #endif
  }]] EXACTOPS_ASSEMBLES_FP16)
target_compile_definitions(exactops PRIVATE $<$<BOOL:${EXACTOPS_ASSEMBLES_FP16}>:EXACTOPS_ASSEMBLES_FP16>)

if(EXACTOPS_OPENMP AND OpenMP_CXX_FOUND)
  target_link_libraries(exactops PRIVATE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
endif()

if(NOT EXACTOPS_VERIFY)
  return()
endif()

# The verify library has an object library for each level of optimisation.
foreach(objects exactops_verify_optimised exactops_verify_unoptimised)
  add_library(${objects} OBJECT)
  target_compile_definitions(${objects} PUBLIC EXACTOPS_VERSION="${PROJECT_VERSION}")
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${objects}
    PUBLIC exactops::exactops exactops_fmt_headers exactops_nlohmann_json_headers Threads::Threads
    PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX> ${CMAKE_DL_LIBS})
endforeach()
exactops_compile(exactops_verify_optimised)
exactops_compile(exactops_verify_unoptimised UNOPTIMISED)
target_link_libraries(exactops_verify_unoptimised PRIVATE ${exactops_pugixml})

# The optimised code is slow to compile, so it is split into groups that can be built side by side.
set_target_properties(exactops_verify_optimised PROPERTIES UNITY_BUILD_MODE GROUP)
target_sources(exactops_verify_optimised PRIVATE core/chunks.cpp core/parse.cpp)
set_source_files_properties(core/chunks.cpp core/parse.cpp PROPERTIES UNITY_GROUP elements)
# A shared exactops hides its own copy of these.
get_target_property(library_type exactops TYPE)
if(library_type STREQUAL "SHARED_LIBRARY")
  target_sources(exactops_verify_optimised PRIVATE ${internal_sources})
  set_source_files_properties(${internal_sources} PROPERTIES UNITY_GROUP engine)
endif()
include(io/sources.cmake)
include(verify/sources.cmake)

# The linker keeps the first copy of an inline function, so the unoptimised objects go last.
set(objects $<TARGET_OBJECTS:exactops_verify_optimised> $<TARGET_OBJECTS:exactops_verify_unoptimised>)

# The command and the tests link this, since they use more than the library exports.
add_library(exactops_verify_objects INTERFACE)
target_link_libraries(exactops_verify_objects INTERFACE
  ${objects} exactops_verify_optimised exactops_verify_unoptimised)

add_library(exactops_verify ${objects})
exactops_publish(exactops_verify verify)
target_link_libraries(exactops_verify PUBLIC exactops::exactops PRIVATE Threads::Threads ${CMAKE_DL_LIBS}
  $<BUILD_INTERFACE:${exactops_pugixml}> $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:exactops_libzip>>)

if(NOT PROJECT_IS_TOP_LEVEL AND NOT EXACTOPS_INSTALL)
  set_target_properties(exactops_verify exactops_verify_optimised exactops_verify_unoptimised
    PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
