// Makes glibc give freed memory back to the system. With another C library these do nothing.
#pragma once

// Call it before there are threads.
void heap_return_large_blocks(void);
// After much has been freed.
void heap_trim(void);
