# What only the folder for Windows holds.
set(KWHET_LICENCES "" CACHE PATH "A folder with the licences of what is linked in, to be installed")
if(KWHET_LICENCES)
  install(DIRECTORY ${KWHET_LICENCES}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences)
endif()

# With the examples, a user can try the library without a compiler.
if(is_top_level)
  install(TARGETS kwhet_filter kwhet_frames kwhet_lu)
endif()
