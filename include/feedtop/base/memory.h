/* Allocation that never returns NULL, growable arrays, and arenas. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(table) (sizeof(table) / sizeof((table)[0]))
/* These evaluate each argument once. The counter keeps nested uses from shadowing each other. */
#define PICK_AS(a, relation, b, n)                                                                 \
    __extension__({                                                                                \
        __typeof__((a) + (b)) first_##n = (a), second_##n = (b);                                   \
        first_##n relation second_##n ? first_##n : second_##n;                                    \
    })
#define PICK(a, relation, b, n) PICK_AS(a, relation, b, n)
#define MIN(a, b) PICK(a, <, b, __COUNTER__)
#define MAX(a, b) PICK(a, >, b, __COUNTER__)
#define CLAMP(value, low, high) MAX(low, MIN(value, high))

/* Scanners load whole words and vectors, so this many bytes are readable after any feed text. */
enum { READ_PADDING = 64 };

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_zeroed(count, sizeof(type)))

/* A hint that these bytes are about to be used. */
static inline void memory_prefetch(const void *block, size_t size) {
    for (size_t offset = 0; offset < size; offset += 64)
        __builtin_prefetch((const char *)block + offset);
}

/* Windows close in waves. Handing their memory back each time only means faulting it in again. */
void memory_keep_freed(void);
/* Runs before the process ends for want of memory, so that the message can be read. */
void memory_on_exhaustion(void (*last_act)(void));

/* A zeroed ARRAY is empty. New items are zeroed. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define ARRAY_RESIZE(array, wanted)                                                                \
    ((array)->items = array_resize((array)->items, sizeof *(array)->items, &(array)->count,        \
                                   &(array)->capacity, wanted))
#define ARRAY_PUSH(array) (ARRAY_RESIZE(array, (array)->count + 1), &ARRAY_LAST(array))
#define ARRAY_LAST(array) ((array)->items[(array)->count - 1])
#define ARRAY_REMOVE(array, index, removed)                                                        \
    array_remove((array)->items, sizeof *(array)->items, &(array)->count, index, removed)
#define ARRAY_FREE(array) (free((array)->items), memset(array, 0, sizeof *(array)))
#define ARRAY_SORT(array, compare)                                                                 \
    array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)
#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         item && item < (array)->items + (array)->count; item++)
#define TABLE_EACH(item, table)                                                                    \
    for (__typeof__(&(table)[0]) item = (table); item < (table) + COUNT_OF(table); item++)

/* Three-way comparison for sort callbacks. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *array_resize(void *items, size_t size, size_t *count, size_t *capacity, size_t wanted)
    __attribute__((returns_nonnull));
void array_remove(void *items, size_t size, size_t *count, size_t index, size_t removed);
void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Many allocations with one lifetime. A zeroed arena is empty. Memory is zeroed and padded. */
struct arena {
    struct arena_block *newest;
};

void *arena_allocate(struct arena *arena, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count)                                                              \
    ((type *)arena_allocate(arena, sizeof(type) * (size_t)(count)))
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
size_t arena_size(const struct arena *arena);
/* Forgets every allocation, and keeps one block for the next ones. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);
