cmake_minimum_required(VERSION 3.20)
project(throng_tests C CXX)

add_subdirectory(../../examples/cpp example)
find_package(PkgConfig REQUIRED)
pkg_check_modules(throng REQUIRED IMPORTED_TARGET throng)
find_package(Vulkan REQUIRED)

# The header must be plain C too.
file(WRITE ${CMAKE_BINARY_DIR}/header.c "#include <throng.h>\n")
add_executable(arguments arguments.cpp ${CMAKE_BINARY_DIR}/header.c)
target_compile_features(arguments PRIVATE cxx_std_20)
target_link_libraries(arguments PRIVATE PkgConfig::throng Vulkan::Vulkan)
