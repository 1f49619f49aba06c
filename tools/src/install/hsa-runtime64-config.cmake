# Gangway, under the names of ROCr's package.
get_filename_component(_gangway_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET hsa-runtime64::hsa-runtime64)
  add_library(hsa-runtime64::hsa-runtime64 SHARED IMPORTED)
  # Programs include both <hsa/hsa.h> and <hsa.h>.
  set_target_properties(hsa-runtime64::hsa-runtime64 PROPERTIES
    IMPORTED_LOCATION "${_gangway_prefix}/lib/libhsa-runtime64.so.1"
    IMPORTED_SONAME "libhsa-runtime64.so.1"
    INTERFACE_INCLUDE_DIRECTORIES "${_gangway_prefix}/include;${_gangway_prefix}/include/hsa")
endif()

unset(_gangway_prefix)
