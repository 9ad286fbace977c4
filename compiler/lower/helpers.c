/* Decides where a fragment shader's helper lanes take part. They need true values up to the last derivative, so until
 * then they load, branch and loop with the others. But some values never reach them:
 *
 *     n = atomicAdd(count, 1)      a helper lane makes no atomic, so its n is any word,
 *     x = table[n]                 and it must stay out of this load,
 *     y = table[pixel]             but not of this one
 *     d = dFdx(y)
 *
 * Such a value is `lost` to them, and so is whatever follows from it, by data or by control. */
#include "compiler/lower/lowering.h"

enum {
    MAX_SWEEPS = 64, /* each follows lost values once more round the loops */
};

struct helper_analysis {
    const struct ir_program *program;
    const bool *varying;
    ir_value until;    /* the end of what may lead to a derivative */
    bool *lost;        /* by value */
    bool *lost_arrays; /* by object */
    bool *takes_part;  /* by value */
    bool changed;
};

/* Of a place in the program, with all the IFs and loops round it. */
struct helper_place {
    bool is_lost, is_divergent;
};

static bool reads_its_quad(const struct ir_program *program, const struct ir_instruction *instruction)
{
    if (instruction->op != IR_TEXEL)
        return instruction->op == IR_FRAGMENT_OP;
    const struct ir_lookup *lookup = &program->module->lookups.items[instruction->immediate];
    return lookup->kind == IR_LOOKUP_QUERY_LOD ||
           (lookup->kind == IR_LOOKUP_SAMPLE && !memchr(lookup->roles, IR_ROLE_LOD, lookup->operand_count));
}

static ir_value find_last_use_of_quads(const struct ir_program *program)
{
    ir_value last = IR_NONE;
    int depth = 0;
    bool pending = false;
    for (ir_value value = 1; value < program->instructions.count; value++) {
        const unsigned op = ir_at(program, value)->op;
        depth += (op == IR_LOOP) - (op == IR_END_LOOP);
        pending |= reads_its_quad(program, ir_at(program, value));
        if (pending && depth == 0) {
            last = value;
            pending = false;
        }
    }
    return last;
}

static enum ir_space space_of(const struct ir_program *program, const struct ir_instruction *access)
{
    return program->module->objects.items[access->object].space;
}

static bool never_answers_helpers(const struct ir_program *program, const struct ir_instruction *access)
{
    return access->op == IR_ATOMIC || access->op == IR_IMAGE_ATOMIC ||
           (access->op == IR_TEXEL && program->module->lookups.items[access->immediate].kind == IR_LOOKUP_STORAGE);
}

/* Whether helper lanes get true values from every access, so that a loop that ends for a live lane ends for them. */
static bool can_steer_loops(const struct ir_program *program)
{
    for (ir_value value = 1; value < program->instructions.count; value++) {
        const struct ir_instruction *access = ir_at(program, value);
        if (never_answers_helpers(program, access) ||
            (access->op == IR_LOAD && space_of(program, access) == IR_SPACE_ADDRESSED) ||
            (access->op == IR_STORE && space_of(program, access) != IR_SPACE_LOCAL))
            return false;
    }
    return true;
}

static void mark(struct helper_analysis *analysis, bool *flag, bool is_lost)
{
    analysis->changed |= is_lost && !*flag;
    *flag |= is_lost;
}

/* Returns whether a load's result is lost. Under a mask, only an object with a known place has a harmless offset for
 * the inactive lanes. */
static bool follow_access(struct helper_analysis *analysis, ir_value value, struct helper_place place)
{
    const struct ir_instruction *access = ir_at(analysis->program, value);
    const enum ir_space space = space_of(analysis->program, access);
    const bool can_serve =
        access->op == IR_LOAD ? space != IR_SPACE_ADDRESSED || !place.is_divergent : space == IR_SPACE_LOCAL;
    const bool takes_part = can_serve && !place.is_lost && !analysis->lost[access->operands[0]];
    analysis->takes_part[value] = takes_part;
    if (access->op == IR_STORE && space == IR_SPACE_LOCAL)
        mark(analysis, &analysis->lost_arrays[access->object], !takes_part || analysis->lost[access->operands[1]]);
    return !takes_part || analysis->lost_arrays[access->object];
}

static void sweep(struct helper_analysis *analysis, const struct lower_construct *constructs)
{
    struct helper_place places[IR_MAX_NESTING + 1] = { { 0 } }, *place = places;
    bool has_left_lost = false; /* the construct that ended last had a lost condition */
    for (ir_value value = 1; value < analysis->until; value++) {
        const struct ir_instruction *instruction = ir_at(analysis->program, value);
        const unsigned op = instruction->op;
        bool is_lost = never_answers_helpers(analysis->program, instruction);
        for (uint32_t i = 0; i < IR_PREDICATE; i++)
            is_lost |= analysis->lost[instruction->operands[i]];
        if (op == IR_LOAD || op == IR_STORE) {
            is_lost = follow_access(analysis, value, *place);
        } else if (op == IR_IF || op == IR_LOOP) {
            const ir_value test = op == IR_IF ? value : constructs[value].end;
            is_lost = analysis->lost[ir_at(analysis->program, test)->operands[0]];
            place[1] =
                (struct helper_place){ place->is_lost || is_lost, place->is_divergent || analysis->varying[test] };
            analysis->takes_part[value] = !(++place)->is_lost;
        } else if (op == IR_END_IF || op == IR_END_LOOP) {
            has_left_lost = place--->is_lost;
        }
        is_lost |= (op == IR_PHI || op == IR_EXIT) && has_left_lost;
        mark(analysis, &analysis->lost[value], is_lost && analysis->varying[value]);
    }
}

const bool *lower_find_places_of_helpers(const struct ir_program *program, const bool *varying,
                                         const struct lower_construct *constructs, struct arena *scratch)
{
    if (!program->module->graphics.uses_quads)
        return NULL;
    const uint32_t count = program->instructions.count;
    struct helper_analysis analysis = { .program = program,
                                        .varying = varying,
                                        .until = find_last_use_of_quads(program),
                                        .lost = ARENA_ARRAY(scratch, bool, count),
                                        .lost_arrays = ARENA_ARRAY(scratch, bool, program->module->objects.count),
                                        .takes_part = ARENA_ARRAY(scratch, bool, count),
                                        .changed = true };
    for (uint32_t sweeps = 0; analysis.changed && sweeps < MAX_SWEEPS; sweeps++) {
        analysis.changed = false;
        sweep(&analysis, constructs);
    }
    const bool steers = can_steer_loops(program);
    for (ir_value value = 1; value < analysis.until; value++)
        analysis.takes_part[value] |= steers && ir_at(program, value)->op == IR_END_LOOP && varying[value];
    return analysis.takes_part;
}
