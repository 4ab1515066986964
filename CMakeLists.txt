cmake_minimum_required(VERSION 3.25)
project(millrace VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

include(cmake/libraries.cmake)
include(cmake/module.cmake)
enable_testing()

file(GLOB modules CONFIGURE_DEPENDS
  core/CMakeLists.txt api/CMakeLists.txt controller/CMakeLists.txt worker/*/CMakeLists.txt
  tests/*/CMakeLists.txt bench/*/CMakeLists.txt)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

include(cmake/install.cmake)
