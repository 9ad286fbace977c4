/* Growable arrays in an arena. A zeroed list is empty. Growing moves the items, so keep indices, not pointers. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include "base/arena.h"

#define LIST_OF(type)                                                                                                  \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                                  \
        uint32_t count, capacity;                                                                                      \
    }

typedef LIST_OF(uint32_t) index_list;

/* Returns a copy of `count` items with room for at least `wanted`, and updates `capacity`. */
void *list_grow(struct arena *arena, const void *items, uint32_t count, uint32_t *capacity, uint32_t wanted,
                size_t size);

/* Makes room for `wanted` items in all. Evaluates its arguments more than once, as do the macros below. */
#define LIST_RESERVE(arena, list, wanted)                                                                              \
    ((wanted) > (list)->capacity                                                                                       \
         ? (void)((list)->items = list_grow((arena), (list)->items, (list)->count, &(list)->capacity, (wanted),        \
                                            sizeof *(list)->items))                                                    \
         : (void)0)

/* Adds one item with any contents, and gives a pointer to it. */
#define LIST_ADD(arena, list) (LIST_RESERVE(arena, list, (list)->count + 1), &(list)->items[(list)->count++])

/* Adds the value, which is evaluated once and before the list grows. */
#define LIST_PUSH(arena, list, ...)                                                                                    \
    do {                                                                                                               \
        __typeof__(*(list)->items) pushed_ = __VA_ARGS__;                                                              \
        *LIST_ADD(arena, list) = pushed_;                                                                              \
    } while (0)

#endif
