# Builds the library with cargo. Use it with add_subdirectory, or install it for find_package and
# pkg-config. Either way the targets are Cuecast::shared and Cuecast::static.
cmake_minimum_required(VERSION 3.20)
file(STRINGS ../../Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Cuecast VERSION ${version} LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

option(CUECAST_DEVICE "Play through the sound card. On Linux it needs the ALSA headers" OFF)
set(CUECAST_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(CUECAST_TARGET "" CACHE STRING "A Rust target to build for, such as aarch64-linux-android")
set(CUECAST_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)

string(REGEX REPLACE "^dev$" debug folder ${CUECAST_PROFILE})
cmake_path(APPEND built "${CUECAST_TARGET_DIR}" ${CUECAST_TARGET} ${folder})
if(CUECAST_TARGET)
    set(target --target ${CUECAST_TARGET})
endif()
set(static_name ${CMAKE_STATIC_LIBRARY_PREFIX}cuecast_c${CMAKE_STATIC_LIBRARY_SUFFIX})
set(shared_name ${CMAKE_SHARED_LIBRARY_PREFIX}cuecast_c${CMAKE_SHARED_LIBRARY_SUFFIX})
set(files "${built}/${static_name}")
set(shared_dir ${CMAKE_INSTALL_LIBDIR})
# What the static library needs of the system.
if(WIN32)
    set(system_libraries ws2_32 userenv ntdll bcrypt advapi32 dbghelp ole32)
    list(APPEND files "${built}/${shared_name}.lib")
    set(shared_dir ${CMAKE_INSTALL_BINDIR})
elseif(APPLE OR ANDROID)
    set(system_libraries m)
else()
    set(system_libraries m pthread dl)
endif()
if(CUECAST_DEVICE)
    set(features --features device)
    if(APPLE)
        list(APPEND system_libraries "-framework AudioToolbox" "-framework CoreAudio" "-framework Foundation")
    elseif(NOT WIN32)
        list(APPEND system_libraries asound)
    endif()
endif()

add_custom_target(cuecast_cargo ALL
    COMMAND "${CARGO}" build --locked -p cuecast-c --profile ${CUECAST_PROFILE} ${features} ${target} --target-dir "${CUECAST_TARGET_DIR}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS ${files} "${built}/${shared_name}"
    VERBATIM)

set(cuecast_library_dir "${built}")
set(cuecast_shared_dir "${built}")
set(cuecast_include_dir "${CMAKE_CURRENT_SOURCE_DIR}/include")
configure_file(cmake/CuecastTargets.cmake.in CuecastTargets.cmake @ONLY)
include("${CMAKE_CURRENT_BINARY_DIR}/CuecastTargets.cmake")
add_dependencies(Cuecast::static cuecast_cargo)
add_dependencies(Cuecast::shared cuecast_cargo)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Cuecast)
configure_package_config_file(cmake/CuecastConfig.cmake.in CuecastConfig.cmake
    INSTALL_DESTINATION ${package_dir} PATH_VARS shared_dir CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(CuecastConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
file(RELATIVE_PATH to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system_libraries PREPEND -l REGEX "^[^-]" OUTPUT_VARIABLE system_flags)
list(JOIN system_flags " " system_flags)
configure_file(cmake/cuecast.pc.in cuecast.pc @ONLY)

install(FILES include/cuecast.h TYPE INCLUDE)
install(FILES ${files} TYPE LIB)
install(FILES "${built}/${shared_name}" DESTINATION ${shared_dir})
foreach(part Config ConfigVersion Targets)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/Cuecast${part}.cmake" DESTINATION ${package_dir})
endforeach()
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cuecast.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
