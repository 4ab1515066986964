find_package(re2 CONFIG REQUIRED)
millrace_module(api millrace_core nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp re2::re2 absl::strings)

# Writes the files that are made from the table: see scripts/generate.sh.
add_executable(millrace-generate generate/main.cc)
target_link_libraries(millrace-generate PRIVATE millrace_api)
set_target_properties(millrace-generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tools)
