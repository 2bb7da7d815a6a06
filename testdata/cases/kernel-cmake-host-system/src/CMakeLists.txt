cmake_minimum_required(VERSION 3.16)
project(gauge NONE)
message(STATUS "Configuring on ${CMAKE_HOST_SYSTEM}")

set(ABOUT "gauge 2.1\n")

string(APPEND ABOUT "platform: ${CMAKE_HOST_SYSTEM}\n")

file(WRITE ${CMAKE_BINARY_DIR}/about.txt "${ABOUT}")
