target_sources(exactops_verify_unoptimised PRIVATE
  io/formats.cpp
  io/input_file.cpp
  io/npy.cpp
  io/npy_dtype.cpp
  io/npz.cpp
  io/output_file.cpp
  io/safetensors.cpp
  io/signature.cpp
  io/suffix.cpp
  io/temporary_file.cpp)
if(TARGET exactops_libzip)
  target_sources(exactops_verify_unoptimised PRIVATE io/zip_archive.cpp)
  target_link_libraries(exactops_verify_unoptimised PRIVATE exactops_libzip)
  target_compile_definitions(exactops_verify_unoptimised PRIVATE EXACTOPS_HAS_LIBZIP)
endif()
