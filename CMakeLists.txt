cmake_minimum_required(VERSION 3.22)
project(gtm VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Bayesian models of text and networks, compiled to Gibbs samplers")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Files that are compiled together share their headers and templates, which are most of the work.
option(CMAKE_UNITY_BUILD "Compile the files of each folder as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(GTM_BUILD_TESTS "Build the tests and the benchmarks' baselines" OFF)

find_program(CCACHE ccache)
if(CCACHE)
  # With a base, the build folders of one checkout share their objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${CCACHE}")
endif()

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                    -fno-semantic-interposition)

# One library a stage: a stage that used a later one would fail to link.
function(gtm_stage folder)
  file(GLOB sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
  add_library(gtm_${folder} STATIC ${sources})
  target_include_directories(gtm_${folder} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(gtm_${folder} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY gtm_objects $<TARGET_OBJECTS:gtm_${folder}>)
endfunction()

add_subdirectory(compiler)
add_subdirectory(runtime)

# Every stage in one library, for the command, Python and other programs. LLVM's names stay inside.
get_property(objects GLOBAL PROPERTY gtm_objects)
add_library(gtm_library SHARED ${objects})
set_target_properties(gtm_library PROPERTIES OUTPUT_NAME gtm
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_include_directories(gtm_library PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_compile_features(gtm_library PUBLIC cxx_std_20)
target_link_libraries(gtm_library PUBLIC $<BUILD_INTERFACE:fmt::fmt> PRIVATE gtm_api)
target_link_options(gtm_library PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)

add_subdirectory(tools)
if(GTM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
# A wheel has a layout of its own.
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
