#include "worker/runtime/allocator.h"

#include <cstdlib>

// jemalloc's settings. With one arena, what a thread frees serves the others. Shards and deep caches of small blocks
// spare its locks.
const char* malloc_conf =
    "narenas:1,bin_shards:1-4096:4,tcache_max:8192,tcache_nslots_small_max:1024,lg_tcache_nslots_mul:4,"
    "background_thread:true,max_background_threads:1";

namespace millrace::runtime {

// Arrow's own allocator would hold on to free pages of its own.
void UseOneAllocator() { setenv("ARROW_DEFAULT_MEMORY_POOL", "system", /*overwrite=*/0); }

}  // namespace millrace::runtime
