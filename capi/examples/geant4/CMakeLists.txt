cmake_minimum_required(VERSION 3.18)
project(navray_geant4 CXX)

find_package(Geant4 11 REQUIRED gdml)

set(checkout ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
find_path(NAVRAY_INCLUDE_DIR navray.h HINTS ${checkout}/capi/include REQUIRED)
find_library(NAVRAY_LIBRARY navray_c HINTS ${checkout}/target/release REQUIRED)

add_executable(navray_geant4 main.cc)
target_include_directories(navray_geant4 PRIVATE ${NAVRAY_INCLUDE_DIR})
target_link_libraries(navray_geant4 PRIVATE ${Geant4_LIBRARIES} ${NAVRAY_LIBRARY})
