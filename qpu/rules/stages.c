/* The rules of docs/hardware/shader-stages.md that need no run time: the VPM, varyings and the tile buffer. */
#include "qpu/rules/validator.h"

enum {
    IN_VERTEX = 1 << QPU_STAGE_VERTEX,
    IN_GEOMETRY = 1 << QPU_STAGE_GEOMETRY,
    IN_FRAGMENT = 1 << QPU_STAGE_FRAGMENT,
    SAMPLES = 4,
};

/* An op for graphics that has no row here is one that nothing is known to use. */
static const struct {
    uint8_t stages;
    uint16_t traits;
} stage_ops[QPU_OP_COUNT] = {
    [QPU_OP_XCD] = { IN_FRAGMENT, 0 },
    [QPU_OP_YCD] = { IN_FRAGMENT, 0 },
    [QPU_OP_FXCD] = { IN_FRAGMENT, 0 },
    [QPU_OP_FYCD] = { IN_FRAGMENT, 0 },
    [QPU_OP_REVF] = { IN_FRAGMENT, 0 },
    [QPU_OP_SAMPID] = { IN_FRAGMENT, 0 },
    [QPU_OP_IID] = { IN_GEOMETRY, 0 },
    [QPU_OP_VPMWT] = { IN_VERTEX | IN_GEOMETRY, WAITS_FOR_VPM },
    [QPU_OP_LDVPMV_IN] = { IN_VERTEX | IN_GEOMETRY, LOADS_FROM_VPM },
    [QPU_OP_LDVPMG_IN] = { IN_GEOMETRY, LOADS_FROM_VPM },
    [QPU_OP_STVPMV] = { IN_VERTEX | IN_GEOMETRY, STORES_TO_VPM },
    [QPU_OP_STVPMD] = { IN_VERTEX | IN_GEOMETRY, STORES_TO_VPM },
};

static bool broken(struct validator *validator, uint32_t number, uint32_t at, uint32_t other, const char *cause)
{
    return rule_broken(validator, RULES_OF_STAGES + number, at, other, cause);
}

static bool require_stage(struct validator *validator, uint32_t at, uint32_t stages)
{
    const enum qpu_stage stage = validator->program->stage;
    if (stage == QPU_STAGE_COMPUTE)
        return rule_broken(validator, 1, at, NOWHERE, "the op, signal or address is for graphics only");
    return (stages >> stage & 1) ||
           broken(validator, 1, at, NOWHERE, "the op, signal or address is not for this stage");
}

static bool summarise_alu(struct validator *validator, uint32_t at, const struct qpu_alu *alu)
{
    uint16_t *traits = &validator->summaries[at].stage_traits;
    const uint32_t properties = qpu_ops[alu->op].properties;
    if ((properties & QPU_OP_FOR_GRAPHICS) && !require_stage(validator, at, stage_ops[alu->op].stages))
        return false;
    *traits |= stage_ops[alu->op].traits | (alu->op == QPU_OP_MSF ? READS_MSF : 0);
    if (alu->op == QPU_OP_SETMSF && validator->program->stage != QPU_STAGE_COMPUTE)
        return require_stage(validator, at, IN_FRAGMENT);

    const uint32_t address = alu->destination.index;
    if ((properties & QPU_OP_NO_DESTINATION) || !alu->destination.magic ||
        (qpu_magics[address].properties & (QPU_MAGIC_FOR_GRAPHICS | QPU_MAGIC_IS_TMU)) != QPU_MAGIC_FOR_GRAPHICS)
        return true;
    if (!require_stage(validator, at, address == QPU_MAGIC_TLB || address == QPU_MAGIC_TLBU ? IN_FRAGMENT : 0))
        return false;
    if (*traits & WRITES_TILE)
        return broken(validator, validator->program->version == QPU_V42 ? 3 : 4, at, NOWHERE, "two tile-buffer writes");
    *traits |= WRITES_TILE | (address == QPU_MAGIC_TLBU ? LOADS_TILE_CONFIG : 0);
    return !alu->condition || broken(validator, 17, at, NOWHERE, "a tile-buffer write has a condition");
}

static bool summarise_signals(struct validator *validator, uint32_t at, const struct qpu_instruction *instruction)
{
    const uint32_t signals = instruction->signals;
    if ((signals & QPU_SIGNALS_FOR_GRAPHICS & ~(uint32_t)QPU_SIGNAL_WRTMUC) &&
        !require_stage(validator, at, signals & QPU_SIGNAL_UCB ? 0 : IN_FRAGMENT))
        return false;
    validator->summaries[at].stage_traits |= (signals & QPU_SIGNAL_LDVARY ? LOADS_VARYING : 0) |
                                             (signals & (QPU_SIGNAL_LDTLB | QPU_SIGNAL_LDTLBU) ? READS_TILE : 0) |
                                             (signals & QPU_SIGNAL_LDTLBU ? LOADS_TILE_CONFIG : 0);
    const enum qpu_version version = validator->program->version;
    if ((signals & QPU_SIGNAL_LDVARY) && qpu_written_register(version, instruction->signal_destination) ==
                                             qpu_implicit_writes[qpu_version_index(version)].uniform)
        return broken(validator, 11, at, NOWHERE, "ldvary's destination is the register that takes its C");
    return true;
}

static bool check_peripherals(struct validator *validator, uint32_t at, uint32_t others)
{
    const struct summary *summary = &validator->summaries[at];
    const uint32_t traits = summary->stage_traits;
    if (validator->program->version == QPU_V71) {
        const uint32_t own = count_bits(traits & (LOADS_FROM_VPM | STORES_TO_VPM | READS_TILE));
        const bool two_accesses = (traits & READS_TILE) && (traits & WRITES_TILE);
        return (!two_accesses && (!own || own + others == 1)) ||
               broken(validator, 4, at, NOWHERE, "a VPM access or tile-buffer read beside another unit's access");
    }
    const uint32_t own =
        count_bits(traits & (LOADS_FROM_VPM | STORES_TO_VPM | WAITS_FOR_VPM | READS_TILE | WRITES_TILE));
    const bool pop_may_join = (traits & (LOADS_FROM_VPM | STORES_TO_VPM)) && (summary->traits & POPS);
    return !own || own + others - pop_may_join == 1 ||
           broken(validator, 3, at, NOWHERE, "a VPM or tile-buffer access beside another unit's access");
}

bool rules_summarise_stage(struct validator *validator, uint32_t at, const struct qpu_instruction *instruction)
{
    return summarise_alu(validator, at, &instruction->alus[QPU_ADD_ALU]) &&
           summarise_alu(validator, at, &instruction->alus[QPU_MUL_ALU]) &&
           summarise_signals(validator, at, instruction);
}

bool rules_check_stage_pairing(struct validator *validator, uint32_t at, uint32_t other_accesses)
{
    return !validator->summaries[at].stage_traits || check_peripherals(validator, at, other_accesses);
}

/* The C of an ldvary arrives as if the next instruction wrote it. */
static bool receive_constant_part(struct validator *validator, struct path *path, uint32_t at)
{
    const struct summary *summary = &validator->summaries[at];
    const bool in_r5 = validator->program->version == QPU_V42;
    const uint8_t r5 = 1 << (QPU_REGISTER_R5 - QPU_REGISTER_R0);
    if (in_r5 ? summary->writes.accumulators & r5 : summary->writes.rf & 1)
        return broken(validator, 11, at, path_witness(path, EVENT_VARYING), "a write to the register as C arrives");
    if (in_r5) {
        path->written.accumulators |= r5;
        path->lost_accumulators &= (uint8_t)~r5;
        return true;
    }
    path->written.rf |= 1;
    path_forget(path, EVENT_RF0_LOST);
    path_forget(path, EVENT_RF0_FRAGILE);
    if (summary->traits & SIGNAL_WRITES_RF) /* G13 */
        path_note(path, EVENT_RF0_FRAGILE, at);
    return true;
}

/* Takes the config byte of a new access, and sets the words that are to come. */
static bool begin_access(struct validator *validator, struct path *path, uint32_t at, uint32_t byte)
{
    const bool writes = validator->summaries[at].stage_traits & WRITES_TILE;
    if (byte >> 6 == 2) {
        if (path_has(path, EVENT_Z_WRITE) || path->written_targets)
            return broken(validator, 19, at, path_witness(path, EVENT_Z_WRITE), "the Z write is not the first write");
        path_note(path, EVENT_Z_WRITE, at);
        path->tile_words = 1;
        return true;
    }
    const uint32_t words = (byte >> 6 == 3 ? byte & 1 : byte & 3) + 1, target = 1u << (7 - (byte >> 3 & 7));
    path->tile_words = (uint8_t)(byte & 4 ? words : SAMPLES * words);
    if (writes && (path->written_targets & target))
        return broken(validator, 18, at, NOWHERE, "a target is written twice");
    path->written_targets |= (uint8_t)(writes ? target : 0);
    return true;
}

static bool access_tile(struct validator *validator, struct path *path, uint32_t at, const uint32_t *uniform)
{
    if (!path->in_last_section)
        return broken(validator, 15, at, NOWHERE, "a tile-buffer access before the switch that takes the lock");
    const bool loads_config = validator->summaries[at].stage_traits & LOADS_TILE_CONFIG;
    if (loads_config && (!uniform || (*uniform | 0xff) != UINT32_MAX))
        path_note(path, EVENT_TILE_UNKNOWN, at);
    if (path_has(path, EVENT_TILE_UNKNOWN))
        return true;
    if (loads_config && path->tile_words)
        return broken(validator, 17, at, NOWHERE, "an access begins before the last one has all its words");
    if (!path->tile_words && !begin_access(validator, path, at, loads_config ? *uniform & 0xff : 0xff))
        return false;
    path->tile_words--;
    return true;
}

bool rules_step_stage(struct validator *validator, struct path *path, uint32_t at, const uint32_t *uniform)
{
    const struct summary *summary = &validator->summaries[at];
    const uint32_t traits = summary->stage_traits;
    if (path_has(path, EVENT_VARYING) && !receive_constant_part(validator, path, at))
        return false;
    path_forget(path, EVENT_VARYING);
    if (traits & LOADS_VARYING) {
        path_note(path, EVENT_VARYING, at);
        path->varyings++;
    }
    if (traits & WAITS_FOR_VPM)
        path_forget(path, EVENT_VPM_STORE);
    if (traits & STORES_TO_VPM)
        path_note(path, EVENT_VPM_STORE, at);
    if (path_has(path, EVENT_Z_WRITE) && ((summary->traits & HAS_SETMSF) || (traits & READS_MSF)))
        return broken(validator, 20, at, path_witness(path, EVENT_Z_WRITE), "msf is used after the Z write");
    if ((summary->traits & HAS_SETMSF) && path->written_targets)
        return broken(validator, 21, at, NOWHERE, "setmsf after a colour write");
    return !(traits & (READS_TILE | WRITES_TILE)) || access_tile(validator, path, at, uniform);
}

bool rules_check_stage_slot(struct validator *validator, const struct path *path, uint32_t thrsw, uint32_t at)
{
    const uint32_t traits = validator->summaries[at].stage_traits;
    const bool ends = path->in_last_section, on_42 = validator->program->version == QPU_V42;
    if ((traits & LOADS_VARYING) && (ends || at - thrsw >= (on_42 ? 1u : 2u)))
        return broken(validator, 12, at, thrsw, "ldvary in the delay slots of a thrsw, or at the thread's end");
    if ((traits & WAITS_FOR_VPM) && ends && on_42)
        return broken(validator, 7, at, thrsw, "vpmwt at the thread's end");
    return true;
}

bool rules_merge_stage(struct validator *validator, const struct path *a, const struct path *b, uint32_t at)
{
    if (a->varyings != b->varyings)
        return broken(validator, 14, at, NOWHERE, "paths meet that have read different numbers of varyings");
    return (a->tile_words == b->tile_words && a->written_targets == b->written_targets) ||
           broken(validator, 17, at, NOWHERE, "paths meet that have made different tile-buffer accesses");
}

bool rules_end_stage(struct validator *validator, const struct path *path, uint32_t thrsw)
{
    const struct qpu_program *program = validator->program;
    if (program->version == QPU_V42 && path_has(path, EVENT_VPM_STORE))
        return broken(validator, 6, thrsw, path_witness(path, EVENT_VPM_STORE), "no vpmwt follows the last VPM store");
    if (program->stage != QPU_STAGE_FRAGMENT)
        return true;
    if (program->single_segment)
        return broken(validator, 16, thrsw, NOWHERE, "a fragment shader starts in its last section");
    if (path->varyings != program->varyings)
        return broken(validator, 14, thrsw, NOWHERE, "the number of ldvary is not that of the queue's entries");
    if (path_has(path, EVENT_TILE_UNKNOWN))
        return true;
    if (path->tile_words)
        return broken(validator, 17, thrsw, NOWHERE, "the last tile-buffer access lacks a word");
    if (path_witness(path, EVENT_Z_WRITE) == thrsw + QPU_SWITCH_DELAY_SLOTS)
        return broken(validator, 19, thrsw + QPU_SWITCH_DELAY_SLOTS, thrsw, "the Z write is the last instruction");
    if (path_has(path, EVENT_Z_WRITE) != program->writes_z)
        return broken(validator, 19, thrsw, path_witness(path, EVENT_Z_WRITE), "the record's Z flag is wrong");
    return true;
}
