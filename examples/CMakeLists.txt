# Builds vector_add.c as any HSA project would. CMAKE_PREFIX_PATH decides whether it gets Gangway or ROCr.
cmake_minimum_required(VERSION 3.16)
project(vector_add C)

find_package(hsa-runtime64 1.0 REQUIRED)

add_executable(vector_add vector_add.c)
target_link_libraries(vector_add PRIVATE hsa-runtime64::hsa-runtime64)
