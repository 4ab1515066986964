millrace_module(runtime millrace_api prometheus-cpp::core)
# librdkafka frees each record on another thread than the one that made it, which is slow in glibc. A sanitizer brings
# its own allocator.
target_link_libraries(millrace_runtime PUBLIC $<$<CONFIG:Release>:jemalloc>)
