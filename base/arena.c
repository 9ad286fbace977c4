#include "base/arena.h"

#include <setjmp.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum {
    GAP_BYTES = 16
}; /* poisoned, so that the sanitizer sees an overrun into the next piece */
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
enum {
    GAP_BYTES = 0
};
#endif

enum {
    ALIGNMENT = 8,
    CHUNK_BYTES = 32 * 1024,
    LARGE_BYTES = CHUNK_BYTES / 4, /* a piece above this gets a chunk of its own */
};

struct arena_chunk {
    struct arena_chunk *older;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
};

struct arena_accounts {
    struct arena root;
    size_t limit, bytes, peak_bytes;
    size_t failure_countdown;
    struct arena_chunk *spare; /* chunks of CHUNK_BYTES, kept so that short-lived children cost no malloc */
    jmp_buf *escape;
    void (*pulse)(void *context);
    void *pulse_context;
    const char *broken_invariant; /* why control is leaving through `escape`; NULL when memory ran out */
};

static _Noreturn void leave_through_guard(struct arena_accounts *accounts, const char *broken_invariant)
{
    if (!accounts->escape)
        abort();
    accounts->broken_invariant = broken_invariant;
    longjmp(*accounts->escape, 1);
}

static _Noreturn void run_out(struct arena_accounts *accounts)
{
    leave_through_guard(accounts, NULL);
}

void arena_invariant_broken(const struct arena *arena, const char *invariant)
{
    leave_through_guard(arena->accounts, invariant);
}

static char *add_chunk(struct arena *arena, size_t size)
{
    struct arena_accounts *accounts = arena->accounts;
    if (accounts->pulse)
        accounts->pulse(accounts->pulse_context);
    if (size > accounts->limit - accounts->bytes)
        run_out(accounts);
    struct arena_chunk *chunk = accounts->spare;
    if (chunk && size == CHUNK_BYTES)
        accounts->spare = chunk->older;
    else if (!(chunk = malloc(sizeof *chunk + size)))
        run_out(accounts);
    chunk->older = arena->chunks;
    chunk->size = size;
    arena->chunks = chunk;
    accounts->bytes += size;
    if (accounts->bytes > accounts->peak_bytes)
        accounts->peak_bytes = accounts->bytes;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    return chunk->bytes;
}

static void release_chunks(struct arena_accounts *accounts, struct arena_chunk *chunk)
{
    while (chunk) {
        struct arena_chunk *older = chunk->older;
        accounts->bytes -= chunk->size;
        if (chunk->size == CHUNK_BYTES) {
            ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
            chunk->older = accounts->spare;
            accounts->spare = chunk;
        } else {
            free(chunk);
        }
        chunk = older;
    }
}

struct arena *arena_create(size_t limit)
{
    struct arena_accounts *accounts = calloc(1, sizeof *accounts);
    if (!accounts)
        return NULL;
    accounts->limit = limit;
    accounts->root.accounts = accounts;
    return &accounts->root;
}

struct arena *arena_child(struct arena *parent)
{
    /* The child lives in its own first chunk, so it leaves nothing behind in its parent. */
    struct arena first = { .accounts = parent->accounts, .parent = parent, .sibling = parent->first_child };
    struct arena *child = ARENA_UNINITIALISED(&first, struct arena, 1);
    *child = first;
    parent->first_child = child;
    return child;
}

void arena_destroy(struct arena *arena)
{
    if (!arena)
        return;
    while (arena->first_child)
        arena_destroy(arena->first_child);
    struct arena_accounts *accounts = arena->accounts;
    const bool root = !arena->parent;
    if (!root) {
        struct arena **link = &arena->parent->first_child;
        while (*link != arena)
            link = &(*link)->sibling;
        *link = arena->sibling;
    }
    release_chunks(accounts, arena->chunks);
    if (!root)
        return;
    while (accounts->spare) {
        struct arena_chunk *chunk = accounts->spare;
        accounts->spare = chunk->older;
        free(chunk);
    }
    free(accounts);
}

bool arena_guard(struct arena *arena, bool (*body)(void *context, struct error *error), void *context,
                 struct error *error)
{
    struct arena_accounts *const accounts = arena->accounts;
    jmp_buf *const outer = accounts->escape;
    jmp_buf escape;
    if (setjmp(escape)) {
        accounts->escape = outer;
        if (accounts->broken_invariant)
            return error_set(error, ERROR_INTERNAL, "internal error at %s", accounts->broken_invariant);
        return error_set(error, ERROR_NO_MEMORY, "out of memory with %llu KiB in use; the limit is %llu KiB",
                         (unsigned long long)accounts->bytes / 1024, (unsigned long long)accounts->limit / 1024);
    }
    accounts->escape = &escape;
    const bool done = body(context, error);
    accounts->escape = outer;
    return done;
}

size_t arena_bytes(const struct arena *arena)
{
    return arena->accounts->bytes;
}

size_t arena_peak_bytes(const struct arena *arena)
{
    return arena->accounts->peak_bytes;
}

void arena_reset_peak(struct arena *arena)
{
    arena->accounts->peak_bytes = arena->accounts->bytes;
}

void arena_set_pulse(struct arena *arena, void (*pulse)(void *context), void *context)
{
    arena->accounts->pulse = pulse;
    arena->accounts->pulse_context = context;
}

void arena_fail_after(struct arena *arena, size_t count)
{
    arena->accounts->failure_countdown = count;
}

void *arena_uninitialised(struct arena *arena, size_t count, size_t size)
{
    struct arena_accounts *accounts = arena->accounts;
    size_t wanted;
    if (__builtin_mul_overflow(count, size, &wanted) || wanted > SIZE_MAX / 2 ||
        (accounts->failure_countdown && --accounts->failure_countdown == 0))
        run_out(accounts);
    const size_t taken = (wanted + GAP_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    char *piece = arena->next;
    if (piece && taken <= (size_t)(arena->end - piece)) {
        arena->next += taken;
    } else if (taken > LARGE_BYTES) {
        piece = add_chunk(arena, taken);
    } else {
        piece = add_chunk(arena, CHUNK_BYTES);
        arena->next = piece + taken;
        arena->end = piece + CHUNK_BYTES;
    }
    ASAN_UNPOISON_MEMORY_REGION(piece, wanted);
    return piece;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    void *piece = arena_uninitialised(arena, count, size);
    return memset(piece, 0, count * size);
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *piece = arena_uninitialised(arena, count, size);
    return count ? memcpy(piece, items, count * size) : piece;
}

char *arena_string(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_zeroed(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}
