# Read by find_package(onnxkit). Defines the target onnxkit::onnxkit.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/onnxkitTargets.cmake")
