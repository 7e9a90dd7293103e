# Any compiler can compile the targets, so the tests' build keeps them up to date with the library.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
add_library(onnxkit_fuzz_targets OBJECT ${fuzz_sources})
target_link_libraries(onnxkit_fuzz_targets PUBLIC onnxkit)
onnxkit_configure_target(onnxkit_fuzz_targets)

if(ONNXKIT_BUILD_FUZZER)
  add_executable(onnxkit_fuzz)
  target_link_libraries(onnxkit_fuzz PRIVATE onnxkit_fuzz_targets)
  target_link_options(onnxkit_fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(onnxkit_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
