# What a wheel holds besides Python: the shared library, and the command. See pyproject.toml.
cmake_minimum_required(VERSION 3.22)
project(halftree_python LANGUAGES NONE)

set(HALFTREE_BUILT "" CACHE PATH "A finished build to take them from")
if(NOT HALFTREE_BUILT)
  set(HALFTREE_BUILT ${PROJECT_BINARY_DIR}/native)
  enable_language(CXX)
  add_subdirectory(../.. native EXCLUDE_FROM_ALL)
  set_target_properties(halftree_shared halftree_cli PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()

# A wheel has no links, so the library goes in under its plain name.
install(PROGRAMS ${HALFTREE_BUILT}/libhalftree.so.0 DESTINATION halftree RENAME libhalftree.so)
install(PROGRAMS ${HALFTREE_BUILT}/halftree DESTINATION ${SKBUILD_SCRIPTS_DIR})
