# What `cmake --install` and CPack put where. Nothing installed names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(here ${CMAKE_CURRENT_LIST_DIR})
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kwhet)
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS ${libraries} EXPORT kwhet)
install(FILES runtime/include/kwhet.h TYPE INCLUDE)
install(EXPORT kwhet NAMESPACE kwhet:: FILE kwhet-targets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(kwhet-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${here}/kwhet-config.cmake ${PROJECT_BINARY_DIR}/kwhet-config-version.cmake DESTINATION ${config_folder})

install(FILES README.md LICENSE packaging/NOTICE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY runtime/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/runtime)

if(KWHET_COMMAND)
  install(TARGETS kwhet_command)
  install(TARGETS kwhet_layer LIBRARY DESTINATION ${layer_folder})
endif()

if(WIN32)
  include(${here}/windows/install.cmake)
  return()
endif()

file(RELATIVE_PATH include_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${here}/kwhet.pc.in kwhet.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kwhet.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(KWHET_COMMAND)
  add_custom_command(OUTPUT kwhet.1
    COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:kwhet_command> __manual >kwhet.1
    DEPENDS kwhet_command)
  add_custom_target(kwhet_manual ALL DEPENDS kwhet.1)
  install(FILES ${PROJECT_BINARY_DIR}/kwhet.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${here}/completion.bash RENAME kwhet DESTINATION ${data}/bash-completion/completions)
  install(FILES ${here}/completion.zsh RENAME _kwhet DESTINATION ${data}/zsh/vendor-completions)
endif()

if(is_top_level)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The kwhet project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, ocl-icd-opencl-dev, clang (>= 1:14)")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libsqlite3-dev)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It generates variants of a kernel from a template, verifies and measures them on\nthe device, and serves the fastest through a small C library.")
  include(CPack)
endif()
