cmake_minimum_required(VERSION 3.16)
project(gauge VERSION 2.1 LANGUAGES C)

string(TIMESTAMP GAUGE_BUILT "%Y-%m-%d %H:%M")
configure_file(version.h.in version.h)

add_executable(gauge main.c)
target_include_directories(gauge PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
