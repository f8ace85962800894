#include "feedtop/base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#if defined(__GLIBC__) && !defined(FEEDTOP_PORTABLE)
#include <malloc.h>

void memory_keep_freed(void) {
    mallopt(M_TRIM_THRESHOLD, 64 * 1024 * 1024);
    mallopt(M_MMAP_THRESHOLD, 1024 * 1024);
}
#else
void memory_keep_freed(void) {
}
#endif

enum { ARENA_FIRST_BLOCK = 1024, ARENA_LARGEST_BLOCK = 256 * 1024 };

struct arena_block {
    struct arena_block *older;
    size_t used, size;
    alignas(16) char bytes[];
};

static void (*before_exhaustion)(void);

void memory_on_exhaustion(void (*last_act)(void)) {
    before_exhaustion = last_act;
}

static void *checked(void *block) {
    if (block)
        return block;
    if (before_exhaustion)
        before_exhaustion();
    fputs("feedtop: out of memory; try a lower --memory\n", stderr);
    _exit(1);
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *memory_resize(void *block, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return checked(NULL);
    return checked(realloc(block, MAX(bytes, 1)));
}

void *array_resize(void *items, size_t size, size_t *count, size_t *capacity, size_t wanted) {
    if (!items || wanted > *capacity) {
        *capacity = MAX(wanted, *capacity * 2);
        items = memory_resize(items, *capacity, size);
    }
    if (wanted > *count)
        memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return items;
}

void array_remove(void *items, size_t size, size_t *count, size_t index, size_t removed) {
    if (removed == 0)
        return;
    char *gap = (char *)items + index * size;
    *count -= removed;
    memmove(gap, gap + removed * size, (*count - index) * size);
}

void array_sort(void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}

void *arena_allocate(struct arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    struct arena_block *block = arena->newest;
    if (!block || block->size - block->used < size) {
        size_t usual = block ? MIN(block->size * 2, ARENA_LARGEST_BLOCK) : ARENA_FIRST_BLOCK;
        size_t room = MAX(size, usual);
        block = memory_zeroed(1, sizeof *block + room + READ_PADDING);
        block->older = arena->newest;
        block->size = room;
        arena->newest = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

size_t arena_size(const struct arena *arena) {
    size_t size = 0;
    for (const struct arena_block *block = arena->newest; block; block = block->older)
        size += block->size;
    return size;
}

void arena_reset(struct arena *arena) {
    struct arena_block *kept = arena->newest;
    if (!kept)
        return;
    arena_free(&(struct arena){kept->older});
    memset(kept->bytes, 0, kept->used);
    kept->older = NULL;
    kept->used = 0;
}

void arena_free(struct arena *arena) {
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}
