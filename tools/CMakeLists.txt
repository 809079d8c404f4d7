file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(gtm ${sources})
target_link_libraries(gtm PRIVATE gtm_library CLI11::CLI11)

option(GTM_BUILD_PYTHON "Build the Python package's extension, as pip does" OFF)
if(GTM_BUILD_PYTHON)
  add_subdirectory(python)
endif()
