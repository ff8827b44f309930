# What a wheel holds besides python/exactops: the module, the command, and a shared Highway.
set(binaries exactops_python exactops_command)
install(TARGETS ${binaries} COMPONENT python
  LIBRARY DESTINATION exactops RUNTIME DESTINATION exactops)
install(FILES _exactops_command.py DESTINATION . COMPONENT python)

# A fetched Highway is static. An installed, shared one is copied into the wheel under a name of our
# own, so that it cannot stand in for another version that the same process loads.
get_target_property(highway_type hwy::hwy TYPE)
if(LINUX AND highway_type STREQUAL "SHARED_LIBRARY")
  find_program(PATCHELF patchelf REQUIRED)
  set_property(TARGET ${binaries} PROPERTY INSTALL_RPATH "$ORIGIN")
  set(name libexactops_hwy.so)
  install(CODE "
    set(package \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/exactops\")
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${PATCHELF}\" --set-soname ${name}
      --output \"\${package}/${name}\" \"$<TARGET_FILE:hwy::hwy>\")
    execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY \"\${package}\"
      COMMAND \"${PATCHELF}\" --replace-needed $<TARGET_SONAME_FILE_NAME:hwy::hwy> ${name}
        $<TARGET_FILE_NAME:exactops_python> $<TARGET_FILE_NAME:exactops_command>)"
    COMPONENT python)
endif()
