cmake_minimum_required(VERSION 3.14)
project(p C)
add_executable(player a.c)
