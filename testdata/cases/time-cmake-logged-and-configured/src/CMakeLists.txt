cmake_minimum_required(VERSION 3.13)
project(demo LANGUAGES NONE)
string(TIMESTAMP N "%s")

message(STATUS "Configured ${N}")

configure_file(v.in v)
