add_executable(floors EXCLUDE_FROM_ALL main.cc)
target_link_libraries(floors PRIVATE millrace_hive millrace_hudi millrace_kafka millrace_runtime)
set_target_properties(floors PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tools)
