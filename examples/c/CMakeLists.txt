cmake_minimum_required(VERSION 3.24)
project(fit LANGUAGES C)

find_package(gyre REQUIRED)
add_executable(fit fit.c)
target_link_libraries(fit PRIVATE gyre::gyre)
