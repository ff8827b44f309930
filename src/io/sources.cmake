target_sources(exactops_verify_objects PRIVATE
  io/formats.cpp
  io/input_file.cpp
  io/npy.cpp
  io/output_file.cpp
  io/safetensors.cpp)
