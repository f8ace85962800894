/* Shows ASan where an allocation in an arena ends, and when it is gone. fuzz.mk puts these in. */
#include "feedtop/base/memory.h"

enum { REDZONE = 64 };

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer and the linker choose these names
void __asan_poison_memory_region(const volatile void *start, size_t size);
void __wrap_arena_reset(struct arena *arena);

void __wrap_arena_reset(struct arena *arena) {
    arena_free(arena);
}
// NOLINTEND(bugprone-reserved-identifier)

void *allocate_with_redzone(struct arena *arena, size_t size);

/* It may follow a text, whose padding has to stay readable. */
void *allocate_with_redzone(struct arena *arena, size_t size) {
    char *block = (char *)arena_allocate(arena, READ_PADDING + size + REDZONE) + READ_PADDING;
    __asan_poison_memory_region(block + size, REDZONE);
    return block;
}
