/* Arenas: memory that is taken piece by piece and given back all at once.
 *
 * Arenas form a tree. The root holds the limit and the accounts of the whole tree; destroying an arena destroys its
 * children. Allocation never returns NULL: when memory runs out, control leaves through the innermost `arena_guard`
 * of the tree, which returns the error. That is safe only while all that the guarded code owns lies in the tree. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/error.h"

struct arena_chunk;
struct arena_accounts;

struct arena {
    char *next, *end; /* the free part of the newest chunk */
    struct arena_chunk *chunks;
    struct arena_accounts *accounts;
    struct arena *parent, *first_child, *sibling;
};

/* A new tree that may hold `limit` bytes, or NULL. The caller ends it with `arena_destroy`. */
struct arena *arena_create(size_t limit);

/* An arena for memory that dies before its parent does. */
struct arena *arena_child(struct arena *parent);

/* Frees the arena, all memory in it and all its children. Accepts NULL. */
void arena_destroy(struct arena *arena);

/* Runs `body` and returns what it returns, or ERROR_NO_MEMORY if the tree ran out meanwhile. Guards nest. Allocating
 * from an exhausted tree with no guard aborts, so every entry point of a library that allocates sets one. */
MUST_USE bool arena_guard(struct arena *arena, bool (*body)(void *context, struct error *error), void *context,
                          struct error *error);

/* States what the code relies on and no input can break. If it is false all the same, control leaves through the
 * innermost guard of `arena`'s tree, which returns ERROR_INTERNAL with the file, the line and the condition. The check
 * is in every build, since a wrong result on a board costs more than a comparison. */
#define INVARIANT(arena, condition)                                                                                    \
    ((condition) ? (void)0 : arena_invariant_broken((arena), INVARIANT_PLACE(__LINE__) "expected " #condition))

/* The same for a place that control cannot reach. `what` is a string literal. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is joined to another */
#define UNREACHABLE(arena, what) arena_invariant_broken((arena), INVARIANT_PLACE(__LINE__) what)

#define INVARIANT_PLACE(line) __FILE_NAME__ ":" INVARIANT_QUOTE(line) ": "
#define INVARIANT_QUOTE(line) #line
_Noreturn void arena_invariant_broken(const struct arena *arena, const char *invariant) __attribute__((cold));

/* The bytes that the whole tree holds now, and the most that it has held since `arena_reset_peak`. */
size_t arena_bytes(const struct arena *arena);
size_t arena_peak_bytes(const struct arena *arena);
void arena_reset_peak(struct arena *arena);

/* Has `pulse` called whenever the tree takes more memory, which all long work does often. A board feeds its watchdog
 * there. */
void arena_set_pulse(struct arena *arena, void (*pulse)(void *context), void *context);

/* For tests: the tree's `count`th allocation from now fails, once. 0 turns that off. */
void arena_fail_after(struct arena *arena, size_t count);

/* Room for `count` items of `size` bytes, aligned to 8: zeroed, or with any contents. */
void *arena_zeroed(struct arena *arena, size_t count, size_t size);
void *arena_uninitialised(struct arena *arena, size_t count, size_t size);

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);

/* A terminated copy of the first `length` bytes of `text`. */
char *arena_string(struct arena *arena, const char *text, size_t length);

#define ARENA_NEW(arena, type) ((type *)arena_zeroed((arena), 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_zeroed((arena), (count), sizeof(type)))
#define ARENA_UNINITIALISED(arena, type, count) ((type *)arena_uninitialised((arena), (count), sizeof(type)))

#endif
