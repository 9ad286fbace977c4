#include "model/observe/races.h"

#include "base/bitset.h"
#include "base/list.h"
#include "model/core/value.h"

enum {
    SHEET_GRAINS = 1024,
    SHELF_SHEETS = 2048,
    SHELVES = 2048,
};

/* One access to one grain. */
struct record {
    uint32_t group; /* 1 + the workgroup; 0 if there was none */
    uint32_t time;
    uint16_t index, site;
    uint32_t value;
};

/* For each kind of access, the latest, and one earlier that it does not stand for. Two are enough: whoever is ordered
 * after both is ordered after all, as long as the earlier one is as far from the latest as any was. */
struct sheet {
    struct record *latest[RACE_KIND_COUNT], *earlier[RACE_KIND_COUNT]; /* SHEET_GRAINS each, or NULL */
    uint32_t written_at; /* the time of the latest write of either kind, or 0 */
};

/* What is kept only while a workgroup runs. The next one takes it over, and ignores the records of others. */
struct presence {
    uint32_t running;                             /* lanes */
    uint64_t waiting[RACES_MAX_INVOCATIONS / 64]; /* those that have arrived at a barrier, and done nothing since */
    uint32_t subgroup_times[RACES_MAX_INVOCATIONS / QPU_LANES];
    struct sheet shared[RACES_MAX_SHARED_BYTES / SHEET_GRAINS];
    struct presence *next_free;
};

/* Times are 0 for never. */
struct group {
    struct presence *presence;
    uint32_t barrier_time, fence_time, acquire_time;
    uint32_t published_before, first_publish_time; /* a fence that an atomic write has followed; the first such write */
};

struct model_races {
    struct arena *arena;
    uint32_t workgroup_lanes, grain_shift;
    uint32_t now; /* moves on only when invocations synchronise */
    LIST_OF(struct group) groups;
    struct presence *free_presences;
    struct sheet *shelves[SHELVES];
};

/* For each kind, a bit for each kind that it can race with. */
static const uint32_t conflicts[RACE_KIND_COUNT] = {
    [RACE_READ] = 1 << RACE_WRITE | 1 << RACE_ATOMIC_WRITE,
    [RACE_WRITE] = (1 << RACE_KIND_COUNT) - 1,
    [RACE_ATOMIC_READ] = 1 << RACE_WRITE,
    [RACE_ATOMIC_WRITE] = 1 << RACE_READ | 1 << RACE_WRITE,
};

struct model_races *model_races_create(struct arena *arena, uint32_t workgroup_lanes, uint32_t grain)
{
    struct model_races *races = ARENA_NEW(arena, struct model_races);
    races->arena = arena;
    races->workgroup_lanes = workgroup_lanes;
    races->grain_shift = lowest_bit(grain);
    races->now = 1;
    return races;
}

static void enter(struct model_races *races, struct group *group)
{
    struct presence *presence =
        races->free_presences ? races->free_presences : ARENA_NEW(races->arena, struct presence);
    races->free_presences = presence->next_free;
    memset(presence, 0, offsetof(struct presence, shared));
    presence->running = races->workgroup_lanes;
    group->presence = presence;
}

/* The workgroup of an invocation that is doing something. If it was at a barrier, that has opened: so a barrier that
 * some invocations never reach, because they have returned, still orders the others. */
static inline struct group *group_of(struct model_races *races, uint32_t workgroup, uint32_t index)
{
    while (races->groups.count <= workgroup)
        LIST_PUSH(races->arena, &races->groups, (struct group){ 0 });
    struct group *group = &races->groups.items[workgroup];
    if (!group->presence)
        enter(races, group);
    if (bitset_has(group->presence->waiting, index)) {
        memset(group->presence->waiting, 0, sizeof group->presence->waiting);
        group->barrier_time = ++races->now;
    }
    return group;
}

void model_races_note(struct model_races *races, const struct model_race_lanes *who, uint32_t lanes,
                      enum model_race_event event)
{
    const uint32_t time = ++races->now;
    for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes), index = who->indices[lane];
        struct group *group = group_of(races, who->workgroups[lane], index);
        if (event == RACE_BARRIER) {
            bitset_add(group->presence->waiting, index);
        } else if (event == RACE_SUBGROUP_BARRIER) {
            group->presence->subgroup_times[index / QPU_LANES] = time;
        } else if (event == RACE_FENCE) {
            group->fence_time = time;
        } else if (--group->presence->running == 0) {
            group->presence->next_free = races->free_presences;
            races->free_presences = group->presence;
            group->presence = NULL;
        }
    }
}

/* The new access to one grain. */
struct visit {
    struct model_races *races;
    const struct group *group;
    struct record record;
    bool is_shared;
};

/* By barriers, or by being the same invocation's: the orders that also hold for all that comes after the visit. */
static inline bool is_surely_before(const struct visit *visit, const struct record *old)
{
    if (old->group != visit->record.group)
        return old->group == 0 || visit->is_shared;
    return old->time < visit->group->barrier_time || old->index == visit->record.index ||
           (old->index / QPU_LANES == visit->record.index / QPU_LANES &&
            old->time < visit->group->presence->subgroup_times[old->index / QPU_LANES]);
}

static inline bool is_harmless(const struct visit *visit, const struct record *old, bool both_write)
{
    const struct group *publisher = &visit->races->groups.items[old->group - 1];
    return (both_write && old->value == visit->record.value) ||
           (old->time < publisher->published_before && visit->group->acquire_time > publisher->first_publish_time);
}

/* 0 for the same subgroup, 1 for the same workgroup, else 2. */
static inline uint32_t distance(const struct record *a, const struct record *b)
{
    return a->group != b->group ? 2 : a->index / QPU_LANES != b->index / QPU_LANES;
}

__attribute__((always_inline)) static inline void remember(const struct visit *visit, struct sheet *sheet,
                                                           enum model_race_kind kind, uint32_t at)
{
    if (!sheet->latest[kind])
        sheet->latest[kind] = ARENA_ARRAY(visit->races->arena, struct record, SHEET_GRAINS);
    struct record *latest = &sheet->latest[kind][at];
    if (!is_surely_before(visit, latest)) {
        if (!sheet->earlier[kind])
            sheet->earlier[kind] = ARENA_ARRAY(visit->races->arena, struct record, SHEET_GRAINS);
        struct record *earlier = &sheet->earlier[kind][at];
        if (is_surely_before(visit, earlier) || distance(latest, &visit->record) > distance(earlier, &visit->record))
            *earlier = *latest;
    }
    /* Field by field: the CPU stalls on a wide load of what narrow stores have just written. */
    latest->group = visit->record.group;
    latest->time = visit->record.time;
    latest->index = visit->record.index;
    latest->site = visit->record.site;
    if (kind == RACE_WRITE)
        latest->value = visit->record.value;
}

/* The records of a sheet that an access must be held against. */
struct rivals {
    struct sheet *sheet;
    uint32_t number, count;
    const struct record *records[2 * RACE_KIND_COUNT];
    enum model_race_kind kinds[2 * RACE_KIND_COUNT + 1];
};

static struct sheet *buffer_sheet(struct model_races *races, uint32_t number)
{
    struct sheet **shelf = &races->shelves[number / SHELF_SHEETS];
    if (!*shelf)
        *shelf = ARENA_ARRAY(races->arena, struct sheet, SHELF_SHEETS);
    return &(*shelf)[number % SHELF_SHEETS];
}

__attribute__((always_inline)) static inline void find_rivals(const struct visit *visit, enum model_race_kind kind,
                                                              uint32_t number, struct rivals *rivals)
{
    struct sheet *sheet =
        visit->is_shared ? &visit->group->presence->shared[number] : buffer_sheet(visit->races, number);
    if (kind == RACE_WRITE && !sheet->latest[kind]) /* the lanes of one write are each other's rivals */
        sheet->latest[kind] = ARENA_ARRAY(visit->races->arena, struct record, SHEET_GRAINS);
    rivals->sheet = sheet;
    rivals->number = number;
    rivals->count = 0;
    if ((conflicts[kind] >> RACE_READ) & 1)
        sheet->written_at = visit->record.time;
    else if (visit->is_shared && sheet->written_at < visit->group->barrier_time)
        return;
    for (enum model_race_kind other = 0; other < RACE_KIND_COUNT; other++) {
        if (!((conflicts[kind] >> other) & 1) || !sheet->latest[other])
            continue;
        rivals->kinds[rivals->count] = rivals->kinds[rivals->count + 1] = other;
        rivals->records[rivals->count++] = sheet->latest[other];
        if (sheet->earlier[other])
            rivals->records[rivals->count++] = sheet->earlier[other];
    }
}

static void synchronise(struct model_races *races, struct group *group, enum model_race_kind kind)
{
    group->acquire_time = ++races->now;
    if (kind != RACE_ATOMIC_WRITE || !group->fence_time)
        return;
    group->published_before = group->fence_time;
    if (!group->first_publish_time)
        group->first_publish_time = races->now;
}

/* When all lanes read one place, the first and the last stand for them all. */
static uint32_t lanes_that_count(const struct model_race_access *access)
{
    if (access->kind != RACE_READ || access->lanes != ALL_LANES)
        return access->lanes;
    model_quad differences = { 0 };
    EACH_QUAD(quad)
        differences |= CONST_QUADS(access->offsets)[quad] ^ access->offsets[0];
    return model_quad_or(differences) ? ALL_LANES : 1u | 1u << (QPU_LANES - 1);
}

/* `kind` and `grains` are those of the access, and constants in the copy for the commonest. */
__attribute__((always_inline)) static inline bool
visit_lanes(struct model_races *races, const struct model_race_lanes *who, const struct model_race_access *access,
            enum model_race_kind kind, uint32_t grains, struct model_race *race)
{
    const uint32_t shift = races->grain_shift;
    struct visit visit = { .races = races, .is_shared = access->is_shared, .record.site = access->site };
    struct rivals rivals = { .number = UINT32_MAX };
    for (uint32_t lanes = lanes_that_count(access); lanes; lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes), first = (access->base + access->offsets[lane]) >> shift;
        visit.record.index = (uint16_t)who->indices[lane];
        if (visit.record.group != who->workgroups[lane] + 1) {
            struct group *group = group_of(races, who->workgroups[lane], who->indices[lane]);
            if (kind >= RACE_ATOMIC_READ)
                synchronise(races, group, kind);
            visit.group = group;
            visit.record.group = who->workgroups[lane] + 1;
            visit.record.time = races->now;
            rivals.number = UINT32_MAX;
        }
        for (uint32_t grain = first; grain != first + grains; grain++) {
            const uint32_t at = grain % SHEET_GRAINS;
            if (grain / SHEET_GRAINS != rivals.number)
                find_rivals(&visit, kind, grain / SHEET_GRAINS, &rivals);
            if (kind == RACE_WRITE) /* this grain's part of it */
                visit.record.value =
                    access->values[lane] >> 8 * ((grain - first) << shift) & UINT32_MAX >> (32 - (8 << shift));
            for (uint32_t i = 0; i < rivals.count; i++) {
                const struct record *old = &rivals.records[i][at];
                if (is_surely_before(&visit, old) ||
                    is_harmless(&visit, old, kind == RACE_WRITE && rivals.kinds[i] == RACE_WRITE))
                    continue;
                *race = (struct model_race){ .lane = lane,
                                             .place = grain << shift,
                                             .kind = rivals.kinds[i],
                                             .site = old->site,
                                             .workgroup = old->group - 1,
                                             .index = old->index };
                return true;
            }
            remember(&visit, rivals.sheet, kind, at);
        }
    }
    return false;
}

bool model_races_access(struct model_races *races, const struct model_race_lanes *who,
                        const struct model_race_access *access, struct model_race *race)
{
    const uint32_t grains = access->bytes >> races->grain_shift;
    return access->kind == RACE_READ && grains == 1 ? visit_lanes(races, who, access, RACE_READ, 1, race)
                                                    : visit_lanes(races, who, access, access->kind, grains, race);
}
