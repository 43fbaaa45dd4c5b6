cmake_minimum_required(VERSION 3.18)
project(navray_geant4_tests C CXX)

find_package(navray REQUIRED COMPONENTS c geant4)

add_subdirectory(../../examples/geant4 example)
add_executable(variants variants.cc)
target_include_directories(variants PRIVATE ../../examples/geant4)
target_link_libraries(variants PRIVATE navray::geant4)

add_executable(flash ../../examples/flash.c)
target_link_libraries(flash PRIVATE navray::c)
