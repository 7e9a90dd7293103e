onnxkit_find_googletest()
include(GoogleTest)

# Shared by every test program: main(), the leak check and the helpers.
file(GLOB testing_sources CONFIGURE_DEPENDS testing/*.cpp)
add_library(onnxkit_testing STATIC ${testing_sources})
target_include_directories(onnxkit_testing PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(onnxkit_testing PUBLIC onnxkit GTest::gtest GTest::gmock)
onnxkit_configure_target(onnxkit_testing)
# The tests exercise the library, so their own code is compiled for a quick build.
target_compile_options(onnxkit_testing PUBLIC -O0)

# The tests run on the ONNX Runtime of the Python environment that they were configured with, as an
# installed onnxkit does. Without one they look elsewhere, and fail if there is none.
set(test_properties "")
if(Python_EXECUTABLE)
  cmake_path(GET Python_EXECUTABLE PARENT_PATH python_prefix)
  cmake_path(GET python_prefix PARENT_PATH python_prefix)
  set(test_properties PROPERTIES ENVIRONMENT "VIRTUAL_ENV=${python_prefix}")
endif()

# One program for each layer, such as ir_tests, one for ThreadSanitizer, and a target for them all.
add_custom_target(cpp_tests)
foreach(layer support tensor symbolic ir format ops analysis passes runtime fixed report threads)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources})
    target_link_libraries(${layer}_tests PRIVATE onnxkit_testing)
    onnxkit_configure_target(${layer}_tests)
    add_dependencies(cpp_tests ${layer}_tests)
    gtest_discover_tests(${layer}_tests DISCOVERY_MODE PRE_TEST TEST_PREFIX ${layer}.
                         ${test_properties})
  endif()
endforeach()
