# What a wheel holds besides Python: the shared library, and the command. See pyproject.toml.
cmake_minimum_required(VERSION 3.22)
project(halftree_python LANGUAGES CXX)

add_subdirectory(../.. halftree)

# A wheel has no links, so the library goes in under its plain name.
set_property(TARGET halftree_shared PROPERTY VERSION)
set_property(TARGET halftree_shared PROPERTY SOVERSION)
install(TARGETS halftree_shared LIBRARY DESTINATION halftree COMPONENT python)
install(TARGETS halftree_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
