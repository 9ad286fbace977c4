/* Selects what only graphics shaders do: their inputs, their outputs and their coverage.
 *
 * The inputs are laid out here, because only now is it known which of them the optimised program reads. The list that
 * results, `vir_program.inputs`, is then the layout that the stage before must write. */
#include "compiler/select/selection.h"

enum {
    NO_ROW = 0xff
};

static const uint8_t stage_value_ops[IR_STAGE_VALUE_COUNT] = {
    [IR_STAGE_COLUMN] = QPU_OP_XCD,     [IR_STAGE_ROW] = QPU_OP_YCD,       [IR_STAGE_X] = QPU_OP_FXCD,
    [IR_STAGE_Y] = QPU_OP_FYCD,         [IR_STAGE_REVERSED] = QPU_OP_REVF, [IR_STAGE_SAMPLE] = QPU_OP_SAMPID,
    [IR_STAGE_INVOCATION] = QPU_OP_IID,
};

static const uint8_t fragment_ops[] = {
    [IR_DERIVATIVE_X] = QPU_OP_FDX,
    [IR_DERIVATIVE_Y] = QPU_OP_FDY,
    [IR_ALPHA_TO_COVERAGE] = QPU_OP_FTOC,
};

struct select_stage {
    uint32_t payloads[TARGET_FRAGMENT_PAYLOADS]; /* VIR values */
    ir_value readers[IR_SLOT_COUNT];             /* by slot: the last IR_INPUT of it in the order, or IR_NONE */
    uint8_t rows[IR_SLOT_COUNT];                 /* by slot: its row of the VPM */
    struct vir_operand implicit[IR_SLOT_COUNT];  /* by slot: a varying that has been read at the start */
    index_list tile_writes;                      /* IR values; they wait for the end, as no lookup may follow one */
    bool reads_z;
};

static enum kernel_stage stage_of(const struct selection *selection)
{
    return selection->program->module->stage;
}

static void add_input(struct selection *selection, uint32_t slot, enum ir_interpolation interpolation)
{
    struct vir_program *vir = selection->vir;
    selection->stage->rows[slot] = (uint8_t)vir->inputs.count;
    LIST_PUSH(vir->arena, &vir->inputs, (struct vir_input){ (uint8_t)slot, (uint8_t)interpolation });
}

/* The IDs that are read come first. Each attribute then has a row for every component up to the last that is read. */
static void lay_out_attributes(struct selection *selection)
{
    const ir_value *readers = selection->stage->readers;
    for (uint32_t slot = IR_SLOT_INSTANCE_ID; slot <= IR_SLOT_VERTEX_ID; slot++)
        if (readers[slot])
            add_input(selection, slot, IR_FLAT);
    const uint32_t id_rows = selection->vir->inputs.count;
    /* A coordinate shader that reads an ID must read something of the first record too (GFXH-1602). */
    const bool needs_first = stage_of(selection) == STAGE_VERTEX_BIN && id_rows;
    for (uint32_t location = 0; location < IR_MAX_LOCATIONS; location++) {
        uint32_t count = needs_first && selection->vir->inputs.count == id_rows &&
                         location == selection->program->module->graphics.first_location;
        for (uint32_t component = 0; component < 4; component++)
            count = readers[4 * location + component] ? component + 1 : count;
        for (uint32_t component = 0; component < count; component++)
            add_input(selection, 4 * location + component, IR_FLAT);
    }
}

static struct vir_operand read_varying(struct selection *selection, uint32_t slot, enum ir_interpolation interpolation)
{
    struct vir_instruction varying = { .kind = VIR_VARYING,
                                       .op = interpolation == IR_FLAT ? QPU_OP_MOV : QPU_OP_FADD,
                                       .result_count = 1 };
    if (interpolation == IR_SMOOTH || interpolation == IR_CENTROID)
        varying.operands[0] =
            vir_value_operand(selection->stage->payloads[interpolation == IR_SMOOTH ? PAYLOAD_W : PAYLOAD_CENTROID_W]);
    selection->vir->uses_centre_w |= interpolation == IR_SMOOTH;
    INVARIANT(selection->scratch, selection->block == 0);
    add_input(selection, slot, interpolation);
    return select_emit(selection, varying);
}

/* What the hardware puts in front of the varyings' queue must be read first, and whole. */
static void read_implicit_varyings(struct selection *selection)
{
    struct select_stage *stage = selection->stage;
    if (stage->readers[IR_SLOT_PRIMITIVE_ID] && selection->program->module->graphics.rasteriser_gives_primitive_id)
        stage->implicit[IR_SLOT_PRIMITIVE_ID] = read_varying(selection, IR_SLOT_PRIMITIVE_ID, IR_SMOOTH);
    if (stage->readers[IR_SLOT_POINT_COORD] || stage->readers[IR_SLOT_POINT_COORD + 1])
        for (uint32_t slot = IR_SLOT_POINT_COORD; slot < IR_SLOT_POINT_COORD + 2; slot++)
            stage->implicit[slot] = read_varying(selection, slot, IR_SMOOTH);
    selection->vir->implicit_inputs = selection->vir->inputs.count;
}

void select_stage_payloads(struct selection *selection)
{
    selection->stage = ARENA_NEW(selection->scratch, struct select_stage);
    memset(selection->stage->rows, NO_ROW, sizeof selection->stage->rows);
    for (uint32_t i = 0; i < TARGET_FRAGMENT_PAYLOADS && stage_of(selection) == STAGE_FRAGMENT; i++)
        selection->stage->payloads[i] = select_new_payload(selection, selection->vir->target->fragment_payloads[i]);
}

void select_begin_stage(struct selection *selection, index_list order)
{
    for (uint32_t position = 0; position < order.count; position++) {
        const struct ir_instruction *instruction = ir_at(selection->program, order.items[position]);
        if (instruction->op == IR_INPUT)
            selection->stage->readers[instruction->immediate] = order.items[position];
    }
    if (stage_of(selection) == STAGE_FRAGMENT)
        read_implicit_varyings(selection);
    else if (kernel_is_vertex(stage_of(selection)))
        lay_out_attributes(selection);
}

static struct vir_operand emit_on_unit(struct selection *selection, enum qpu_op op, struct vir_operand a,
                                       struct vir_operand b)
{
    struct vir_instruction instruction = select_make_alu(selection, op, a, b);
    instruction.kind = VIR_UNIT;
    return select_emit(selection, instruction);
}

static struct vir_operand read_input(struct selection *selection, const struct ir_instruction *input)
{
    struct vir_program *vir = selection->vir;
    const struct select_stage *stage = selection->stage;
    const uint32_t slot = input->immediate;
    if (stage_of(selection) == STAGE_FRAGMENT)
        return stage->implicit[slot].kind != VIR_ABSENT
                   ? stage->implicit[slot]
                   : read_varying(selection, slot, (enum ir_interpolation)input->detail);
    if (kernel_is_vertex(stage_of(selection)))
        return emit_on_unit(selection, QPU_OP_LDVPMV_IN, vir_constant(vir, stage->rows[slot]), no_operand);
    if (slot == IR_SLOT_PRIMITIVE_ID) {
        vir->reads_primitive_id = true;
        return emit_on_unit(selection, QPU_OP_LDVPMV_IN, vir_constant(vir, 0), no_operand);
    }
    if (stage->rows[slot] == NO_ROW)
        add_input(selection, slot, IR_FLAT);
    const struct vir_operand row = vir_constant(vir, stage->rows[slot]);
    return emit_on_unit(selection, QPU_OP_LDVPMG_IN, row, vir_constant(vir, input->detail));
}

static void select_input(struct selection *selection, ir_value value)
{
    if (value && selection->values[value].word.operand.kind == VIR_ABSENT)
        select_set_word(selection, value, read_input(selection, ir_at(selection->program, value)));
}

/* An output takes the place of the input with its row's number, so that must have been read (G9). */
static void read_before_overwriting(struct selection *selection, uint32_t row)
{
    const struct vir_program *vir = selection->vir;
    if (kernel_is_vertex(stage_of(selection)) && row < vir->inputs.count)
        select_input(selection, selection->stage->readers[vir->inputs.items[row].slot]);
    else if (!kernel_is_vertex(stage_of(selection)) && row == 0)
        select_input(selection, selection->stage->readers[IR_SLOT_PRIMITIVE_ID]);
}

static void select_row_store(struct selection *selection, const struct ir_instruction *store)
{
    const struct ir_instruction *row = ir_at(selection->program, store->operands[1]);
    if (row->op == IR_CONSTANT)
        read_before_overwriting(selection, row->immediate);
    const struct vir_operand place = select_word_of(selection, store->operands[1]);
    struct vir_instruction instruction =
        select_make_alu(selection, QPU_OP_STVPMD, place, select_word_of(selection, store->operands[0]));
    instruction.kind = VIR_UNIT;
    instruction.result_count = 0;
    instruction.condition = (uint8_t)select_predicate(selection, store);
    if (row->op == IR_CONSTANT && instruction.condition == QPU_ALWAYS)
        instruction.op = QPU_OP_STVPMV;
    select_emit(selection, instruction);
}

/* A fill leaves any bits in a lane that is not live, and as its coverage those would bring it to life. */
static enum qpu_condition where_covered(struct selection *selection)
{
    select_emit(selection, (struct vir_instruction){ .kind = VIR_UNIT, .op = QPU_OP_MSF, .flags = QPU_PUSH_Z });
    selection->a = (struct select_flag){ .value = IR_NONE };
    return QPU_IF_NOT_A;
}

static void select_coverage_write(struct selection *selection, const struct ir_instruction *write)
{
    const bool discards = ir_is_constant(selection->program, write->operands[0], 0);
    struct vir_instruction instruction = { .kind = VIR_UNIT,
                                           .op = QPU_OP_SETMSF,
                                           .operands = { select_word_of(selection, write->operands[0]) } };
    const enum qpu_condition condition = select_predicate(selection, write);
    INVARIANT(selection->scratch, discards || condition == QPU_ALWAYS);
    instruction.condition = (uint8_t)(discards ? condition : where_covered(selection));
    select_emit(selection, instruction);
}

static struct vir_operand read_stage_value(struct selection *selection, enum ir_stage_value which)
{
    if (which != IR_STAGE_Z && which != IR_STAGE_W)
        return select_emit_alu(selection, (enum qpu_op)stage_value_ops[which], no_operand, no_operand);
    selection->stage->reads_z |= which == IR_STAGE_Z;
    selection->vir->uses_centre_w |= which == IR_STAGE_W;
    return vir_value_operand(selection->stage->payloads[which == IR_STAGE_Z ? PAYLOAD_Z : PAYLOAD_W]);
}

void select_stage_instruction(struct selection *selection, ir_value value)
{
    const struct ir_instruction *instruction = ir_at(selection->program, value);
    switch (instruction->op) {
    case IR_INPUT:
        select_input(selection, value);
        break;
    case IR_STAGE_VALUE:
        select_set_word(selection, value, read_stage_value(selection, (enum ir_stage_value)instruction->detail));
        break;
    case IR_FRAGMENT_OP:
        select_set_word(selection, value,
                        select_emit_alu(selection, (enum qpu_op)fragment_ops[instruction->detail],
                                        select_word_of(selection, instruction->operands[0]), no_operand));
        break;
    case IR_COVERAGE:
        select_set_word(selection, value, emit_on_unit(selection, QPU_OP_MSF, no_operand, no_operand));
        break;
    case IR_SET_COVERAGE:
        select_coverage_write(selection, instruction);
        break;
    case IR_STORE_ROW:
        select_row_store(selection, instruction);
        break;
    case IR_TILE_WRITE:
        LIST_PUSH(selection->scratch, &selection->stage->tile_writes, value);
        break;
    default:
        UNREACHABLE(selection->scratch, "an output has not been linked");
    }
}

static struct vir_instruction make_tile_write(struct selection *selection, ir_value value, bool may_pack)
{
    const struct ir_instruction *write = ir_at(selection->program, value);
    const struct ir_instruction *word = ir_at(selection->program, write->operands[0]);
    struct vir_instruction instruction = { .operands = { select_word_of(selection, write->operands[0]) } };
    if (may_pack && word->op == IR_PACK_HALVES) {
        const struct vir_operand low = select_word_of(selection, word->operands[0]);
        instruction = select_make_alu(selection, QPU_OP_VFPACK, low, select_word_of(selection, word->operands[1]));
    }
    instruction.kind = VIR_TILE_WRITE;
    instruction.op = (uint8_t)write->immediate;
    instruction.result_count = 0;
    return instruction;
}

void select_end_stage(struct selection *selection)
{
    const struct select_stage *stage = selection->stage;
    struct vir_program *vir = selection->vir;
    if (stage_of(selection) != STAGE_FRAGMENT)
        return;
    const uint32_t count = stage->tile_writes.count;
    struct vir_instruction *writes = ARENA_UNINITIALISED(selection->scratch, struct vir_instruction, count);
    for (uint32_t i = 0; i < count; i++)
        writes[i] = make_tile_write(selection, stage->tile_writes.items[i], count - i <= IR_PACKING_WRITES);
    select_emit(selection, (struct vir_instruction){ .kind = VIR_LOCK });
    vir->writes_z = count && (writes[0].op == IR_TILE_RASTERISER_Z || writes[0].op == IR_TILE_SHADER_Z);
    /* Z can be relied on only in a shader that writes it too. */
    if (stage->reads_z && !vir->writes_z && !selection->program->module->graphics.early_tests) {
        select_emit(selection, (struct vir_instruction){ .kind = VIR_TILE_WRITE,
                                                         .op = IR_TILE_RASTERISER_Z,
                                                         .operands = { vir_constant(vir, 0) } });
        vir->writes_z = true;
    }
    for (uint32_t i = 0; i < count; i++)
        select_emit(selection, writes[i]);
}
