#pragma once

namespace millrace::runtime {

// Gives the whole process one tuned allocator. Call it before anything uses Arrow.
void UseOneAllocator();

}  // namespace millrace::runtime
