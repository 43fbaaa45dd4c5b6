cmake_minimum_required(VERSION 3.18)
project(navray_example C CXX)

find_package(Geant4 REQUIRED gdml)
find_package(navray REQUIRED COMPONENTS geant4)

add_executable(navray_example main.cc)
target_link_libraries(navray_example PRIVATE navray::geant4 ${Geant4_LIBRARIES})
