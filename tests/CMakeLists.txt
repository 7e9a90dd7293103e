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

# One program for each layer, such as ir_tests.
foreach(layer support tensor ir format analysis passes report)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources})
    target_link_libraries(${layer}_tests PRIVATE onnxkit_testing)
    onnxkit_configure_target(${layer}_tests)
    gtest_discover_tests(${layer}_tests DISCOVERY_MODE PRE_TEST TEST_PREFIX ${layer}.)
  endif()
endforeach()

# A small Python module that tries the ownership design, where Python has nanobind.
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET)
endif()
if(nanobind_FOUND AND NOT ONNXKIT_SANITIZE)
  nanobind_add_module(trial NB_SUPPRESS_WARNINGS binding/trial.cpp binding/wrappers.cpp)
  target_link_libraries(trial PRIVATE onnxkit)
  onnxkit_configure_target(trial)
  add_test(NAME binding COMMAND ${Python_EXECUTABLE} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/binding)
  set_tests_properties(binding PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
endif()
