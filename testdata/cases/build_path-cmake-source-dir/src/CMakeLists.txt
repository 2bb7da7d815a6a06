cmake_minimum_required(VERSION 3.16)
project(gauge C)
include_directories(${CMAKE_SOURCE_DIR}/include)
add_executable(gauge main.c)

add_definitions(-DTHEME_DIR="${CMAKE_SOURCE_DIR}/themes")
