# What a wheel holds besides python/exactops: the module, the command, and their shared libraries.
set(binaries exactops_python exactops_command)
install(TARGETS ${binaries} COMPONENT python
  LIBRARY DESTINATION exactops RUNTIME DESTINATION exactops)
install(FILES _exactops_command.py DESTINATION . COMPONENT python)

# Copies an installed, shared library into the wheel. It gets a name of our own, so that it cannot
# stand in for another version that the same process loads. A fetched library is static.
function(exactops_bundle target name)
  get_target_property(imported ${target} IMPORTED)
  if(NOT imported)
    return()
  endif()
  get_target_property(library ${target} LOCATION)
  if(NOT library MATCHES "\\.so[.0-9]*$")
    return()
  endif()
  find_program(PATCHELF patchelf REQUIRED)
  execute_process(COMMAND "${PATCHELF}" --print-soname "${library}"
    OUTPUT_VARIABLE soname OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set_property(TARGET ${binaries} PROPERTY INSTALL_RPATH "$ORIGIN")
  install(CODE "
    set(package \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/exactops\")
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${PATCHELF}\" --set-soname ${name}
      --output \"\${package}/${name}\" \"${library}\")
    execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY \"\${package}\"
      COMMAND \"${PATCHELF}\" --replace-needed ${soname} ${name}
        $<TARGET_FILE_NAME:exactops_python> $<TARGET_FILE_NAME:exactops_command>)"
    COMPONENT python)
endfunction()

if(LINUX)
  # A RUNPATH would hide the interpreter's own RPATH. Conda's Python would then get the system's
  # older libstdc++, and PyTorch could not be imported after us.
  target_link_options(exactops_python PRIVATE LINKER:--disable-new-dtags)
  exactops_bundle(hwy::hwy libexactops_hwy.so)
  if(TARGET exactops_libzip)
    exactops_bundle(exactops_libzip libexactops_zip.so)
  endif()
endif()
