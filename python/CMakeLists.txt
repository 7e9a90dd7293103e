# The extension module, onnxkit._native.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_native PRIVATE onnxkit)
target_compile_options(_native PRIVATE $<$<CONFIG:Release>:-O2>)
onnxkit_configure_target(_native)

# The build folder gets an importable package: the module, beside links to the Python sources.
set(package ${PROJECT_BINARY_DIR}/python/onnxkit)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/onnxkit onnxkit/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/onnxkit/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

install(TARGETS _native LIBRARY DESTINATION onnxkit COMPONENT python EXCLUDE_FROM_ALL)
