# Defines kwhet::kwhet, the shared library, and kwhet::kwhet_static, which also needs SQLite's.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)
find_package(SQLite3 QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/kwhet-targets.cmake)
