cmake_minimum_required(VERSION 3.24)
project(kepler LANGUAGES CXX)

find_package(gyre REQUIRED)
add_executable(kepler kepler.cpp)
target_link_libraries(kepler PRIVATE gyre::gyre)
