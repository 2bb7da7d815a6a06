cmake_minimum_required(VERSION 3.13)
project(demo LANGUAGES NONE)
string(TIMESTAMP NOW)
message(STATUS "Configured ${NOW}")

execute_process(COMMAND groff -man tool.1 OUTPUT_FILE ${CMAKE_SOURCE_DIR}/tool.ps WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
