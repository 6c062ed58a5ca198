# Exports a model's header as part of the build, and again whenever the model changes:
#
#     cmake -S . -B build -DMODEL=/path/to/model.celm
#     cmake --build build
#     build/evaluate 0.5
cmake_minimum_required(VERSION 3.13)
project(evaluate C)

set(MODEL "" CACHE FILEPATH "The model file that `celm train` wrote")
set(FORMAT table CACHE STRING "table or fixed")
find_program(CELM celm)
if(NOT CELM OR NOT EXISTS "${MODEL}")
  message(FATAL_ERROR "Put celm on the PATH or give -DCELM=..., and give -DMODEL=...")
endif()

# The header is renamed into place, so that a failed export leaves none.
add_custom_command(
  OUTPUT model.h
  COMMAND "${CELM}" export "${MODEL}" --format ${FORMAT} > model.h.new
  COMMAND "${CMAKE_COMMAND}" -E rename model.h.new model.h
  DEPENDS "${MODEL}"
  VERBATIM)

add_executable(evaluate main.c model.h)
target_include_directories(evaluate PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_features(evaluate PRIVATE c_std_99)
