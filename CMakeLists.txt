# Builds the LLVM plugin. The Makefile runs this once for each LLVM version.
cmake_minimum_required(VERSION 3.20)
project(fizz C CXX)

find_package(LLVM REQUIRED CONFIG)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON) # for editors

file(GLOB sources CONFIGURE_DEPENDS plugin/*.cpp)
# fizz reads the same file when it builds a plugin itself.
file(STRINGS plugin/flags.txt flags)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS plugin/flags.txt)

# LLVM itself is not linked: the program that loads the plugin provides it.
add_library(plugin MODULE ${sources})
set_target_properties(plugin PROPERTIES PREFIX "" OUTPUT_NAME "fizz-llvm${LLVM_VERSION_MAJOR}")
# Nearly all the time goes into LLVM's headers, so there are only two translation units.
set_target_properties(plugin PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(plugin/plugin.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(plugin PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(plugin PRIVATE ${flags})
