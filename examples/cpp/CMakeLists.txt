cmake_minimum_required(VERSION 3.20)
project(throng_crowd CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(throng REQUIRED IMPORTED_TARGET throng)
find_package(Vulkan REQUIRED)

add_executable(crowd crowd.cpp)
target_compile_features(crowd PRIVATE cxx_std_20)
target_link_libraries(crowd PRIVATE PkgConfig::throng Vulkan::Vulkan)
