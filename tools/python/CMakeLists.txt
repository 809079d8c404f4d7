find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "Python's headers are missing. On Debian or Ubuntu, run:\n"
                      "  sudo apt-get install python3-dev")
endif()
find_package(nanobind REQUIRED CONFIG)

# With a domain of its own, the extension translates no other module's exceptions.
nanobind_add_module(gtm_python NB_DOMAIN gtm NB_SUPPRESS_WARNINGS binding/module.cpp
                    binding/request.cpp)
target_link_libraries(gtm_python PRIVATE gtm_library)
# nanobind would take the system's robin-map, which is too old for it.
target_include_directories(nanobind-static BEFORE PRIVATE "${nanobind_DIR}/../ext/robin_map/include")
set_target_properties(gtm_python PROPERTIES OUTPUT_NAME _core INSTALL_RPATH "$ORIGIN")

if(SKBUILD)
  set_target_properties(gtm PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS gtm gtm_python gtm_library DESTINATION gtm COMPONENT python)
  # Installed from here, it lies beside them in an editable install too.
  install(DIRECTORY _gtm_native DESTINATION . COMPONENT python FILES_MATCHING PATTERN "*.py")
endif()
