# `cmake --install` and CPack: the command, its completion, and the library with its headers.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Installs a header and those of gtm's that it includes, so that no list needs keeping.
function(gtm_install_header header)
  get_property(installed GLOBAL PROPERTY gtm_installed_headers)
  if(header IN_LIST installed)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY gtm_installed_headers "${header}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  get_filename_component(folder "${header}" DIRECTORY)
  install(FILES "${header}" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/gtm/${folder}")
  file(STRINGS "${header}" lines REGEX "^#include \"")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^#include \"([^\"]*)\".*" "\\1" included "${line}")
    gtm_install_header("${included}")
  endforeach()
endfunction()
gtm_install_header(gtm.hpp)

# Until 1.0, each minor version may change the library's binary interface.
set_target_properties(gtm_library PROPERTIES EXPORT_NAME gtm
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
file(RELATIVE_PATH to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(gtm PROPERTIES INSTALL_RPATH "$ORIGIN/${to_library}")
install(TARGETS gtm)
install(TARGETS gtm_library EXPORT gtm
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" "${CMAKE_INSTALL_INCLUDEDIR}/gtm")
set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/gtm")
install(EXPORT gtm NAMESPACE gtm:: FILE gtm-config.cmake DESTINATION "${config_folder}")
write_basic_package_version_file(gtm-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/gtm-config-version.cmake" DESTINATION "${config_folder}")

set(share "${CMAKE_INSTALL_DATADIR}")
install(FILES tools/completion/gtm.bash DESTINATION "${share}/bash-completion/completions" RENAME gtm)
install(FILES tools/completion/gtm.zsh DESTINATION "${share}/zsh/vendor-completions" RENAME _gtm)
install(FILES tools/completion/gtm.fish DESTINATION "${share}/fish/vendor_completions.d")
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gtm maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "gtm integrates out a model's conjugate parameters, derives the conditionals of
its latent variables, shows the derivation, and compiles a sampler with LLVM.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
