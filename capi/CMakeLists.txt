# The package navray: navray::c, and navray::geant4 where Geant4 is found. See docs/geant4.md.
cmake_minimum_required(VERSION 3.18)

file(STRINGS ${CMAKE_CURRENT_SOURCE_DIR}/../Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(navray VERSION ${version} LANGUAGES C CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(NAVRAY_LIBRARY "" CACHE FILEPATH "A shared libnavray_c that is built already; otherwise Cargo builds it")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# The build folder is laid out so that find_package can use it as it is.
set(library_name ${CMAKE_SHARED_LIBRARY_PREFIX}navray_c${CMAKE_SHARED_LIBRARY_SUFFIX})
set(library ${PROJECT_BINARY_DIR}/${library_name})
if(NAVRAY_LIBRARY)
    set(built ${NAVRAY_LIBRARY})
else()
    find_program(CARGO cargo HINTS $ENV{HOME}/.cargo/bin REQUIRED)
    get_filename_component(checkout ${PROJECT_SOURCE_DIR} DIRECTORY)
    set(target_folder ${checkout}/target)
    if(DEFINED ENV{CARGO_TARGET_DIR})
        get_filename_component(target_folder $ENV{CARGO_TARGET_DIR} ABSOLUTE BASE_DIR ${checkout})
    endif()
    set(built ${target_folder}/release/${library_name})
    set(build_it COMMAND ${CMAKE_COMMAND} -E chdir ${checkout}
        ${CARGO} build --release --locked -p navray-capi --target-dir ${target_folder})
endif()
add_custom_target(navray_c ALL ${build_it}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${built} ${library}
    BYPRODUCTS ${library} USES_TERMINAL VERBATIM)

find_package(Geant4 11.4 QUIET)
if(Geant4_FOUND)
    message(STATUS "navray::geant4 is built, with Geant4 ${Geant4_VERSION}")
    file(GLOB sources CONFIGURE_DEPENDS geant4/*.cc)
    add_library(navray_geant4 STATIC ${sources})
    # Geant4's headers take most of the time, so they are read once.
    set_target_properties(navray_geant4 PROPERTIES EXPORT_NAME geant4 POSITION_INDEPENDENT_CODE ON
        UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_features(navray_geant4 PUBLIC cxx_std_17)
    target_include_directories(navray_geant4 PRIVATE include)
    target_link_libraries(navray_geant4 PUBLIC ${Geant4_LIBRARIES})
    set(with_geant4 ON)
else()
    message(STATUS "navray::geant4 is left out: Geant4 11.4 or later, or a package that it needs, was not found")
    set(with_geant4 OFF)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/navray)
function(write_configuration file prefix include_folder library_folder)
    configure_package_config_file(cmake/navrayConfig.cmake.in ${file}
        INSTALL_PREFIX ${prefix} INSTALL_DESTINATION ${ARGN} PATH_VARS include_folder library_folder)
endfunction()
write_configuration(navrayConfig.cmake ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR} .)
write_configuration(to_install/navrayConfig.cmake ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_INCLUDEDIR}
    ${CMAKE_INSTALL_LIBDIR} ${package_folder})
write_basic_package_version_file(navrayConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(FILES include/navray.h TYPE INCLUDE)
install(PROGRAMS ${library} TYPE LIB)
install(FILES ${PROJECT_BINARY_DIR}/to_install/navrayConfig.cmake ${PROJECT_BINARY_DIR}/navrayConfigVersion.cmake
    DESTINATION ${package_folder})
if(with_geant4)
    install(DIRECTORY include/navray TYPE INCLUDE)
    install(TARGETS navray_geant4 EXPORT navrayTargets)
    install(EXPORT navrayTargets NAMESPACE navray:: DESTINATION ${package_folder})
    export(EXPORT navrayTargets NAMESPACE navray:: FILE ${PROJECT_BINARY_DIR}/navrayTargets.cmake)
endif()
