millrace_module(cli
  millrace_export
  millrace_ingest
  millrace_init
  millrace_runtime
  millrace_seek
)

add_executable(millrace main.cc)
target_compile_definitions(millrace PRIVATE MILLRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(millrace PRIVATE millrace_cli CLI11::CLI11)
