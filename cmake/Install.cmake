# Two components: "program", and "development" with the library, its headers and its CMake package.

include(CMakePackageConfigHelpers)

if(TARGET onnxkit_cli)
  set(program_dir ${CMAKE_INSTALL_BINDIR})
  if(SKBUILD)
    set(program_dir ${SKBUILD_SCRIPTS_DIR})  # The environment's bin, once the wheel is installed.
  endif()
  install(TARGETS onnxkit_cli RUNTIME DESTINATION ${program_dir} COMPONENT program)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/onnxkit)
install(TARGETS onnxkit EXPORT onnxkitTargets ARCHIVE COMPONENT development)
install(DIRECTORY include/onnxkit TYPE INCLUDE COMPONENT development)
install(EXPORT onnxkitTargets NAMESPACE onnxkit:: DESTINATION ${package_dir} COMPONENT development)
write_basic_package_version_file(onnxkitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/onnxkitConfig.cmake ${PROJECT_BINARY_DIR}/onnxkitConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT development)
