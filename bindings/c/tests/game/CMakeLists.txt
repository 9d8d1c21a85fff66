cmake_minimum_required(VERSION 3.20)
project(Game LANGUAGES C)
find_package(Cuecast REQUIRED)

foreach(kind static shared)
    add_executable(match_${kind} match.c)
    target_link_libraries(match_${kind} PRIVATE Cuecast::${kind} m)
endforeach()
