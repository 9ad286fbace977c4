/* The VPM as coordinate, vertex and geometry shaders see it (docs/hardware/shader-stages.md, sections 3 and 4; rules
 * G6 to G10). A store lands at once, so vpmwt has only to be there. */
#include "model/graphics/group.h"
#include "model/graphics/stages.h"

/* Where a lane's column starts. */
static uint32_t first_word(const struct model_vertex_batch *batch, uint32_t lane)
{
    return (batch->first_column + lane) * batch->columns->stride;
}

/* Every row that is used must be defined; all but stvpmd's must also be the same. */
static bool check_rows(struct model_run *run, const struct model_thread *thread, const struct qpu_alu *alu,
                       const struct model_value *rows, uint32_t lanes)
{
    if (!model_thread_needs_defined(run, thread, "a row of the VPM", rows, lanes, UINT32_MAX))
        return false;
    for (uint32_t rest = lanes; rest && alu->op != QPU_OP_STVPMD; rest &= rest - 1)
        if (rows->bits[lowest_bit(rest)] != rows->bits[0])
            return model_thread_object(run, thread, RULE_FIRM, "G8", "the row is %u in lane 0 and %u in lane %u",
                                       rows->bits[0], rows->bits[lowest_bit(rest)], lowest_bit(rest));
    return true;
}

static void load_input(struct model_run *run, struct model_thread *thread, uint32_t row, struct model_value *result)
{
    const struct model_vertex_batch *batch = thread->context;
    const struct model_columns *columns = batch->columns;
    if (row >= columns->inputs) {
        model_thread_object(run, thread, RULE_FIRM, "G9", "row %u is read, and the records supply %u", row,
                            columns->inputs);
        return;
    }
    for (uint32_t rest = thread->live; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest), word = first_word(batch, lane) + columns->first_input + row;
        if (columns->marks[word] != MARK_SUPPLIED) {
            model_thread_object(run, thread, RULE_FIRM, "G9", "row %u is read after an output has replaced it", row);
            return;
        }
        result->bits[lane] = columns->words[word];
    }
}

/* A lane that divergent code has switched off may ask for any vertex, and gets an undefined value. */
static void load_from_vertex(struct model_run *run, struct model_thread *thread, const struct model_value *rows,
                             const struct model_value *corners, struct model_value *result)
{
    const struct model_vertex_batch *batch = thread->context;
    const struct model_group *group = batch->group;
    const struct model_columns *vertices = &group->vertices;
    uint32_t unknown = model_value_undefined_lanes(rows, UINT32_MAX) | model_value_undefined_lanes(corners, UINT32_MAX);
    uint32_t outside = 0;
    for (uint32_t rest = thread->live & ~unknown; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest), row = rows->bits[lane], corner = corners->bits[lane];
        if (row >= vertices->rows || corner >= group->draw->input_vertices) {
            outside |= 1u << lane;
            continue;
        }
        const uint32_t word = group->input_columns[batch->first_column + lane][corner] * vertices->stride + row;
        result->bits[lane] = vertices->words[word];
        unknown |= vertices->marks[word] == MARK_STORED ? 0 : 1u << lane;
    }
    if (outside == thread->live)
        model_thread_object(run, thread, RULE_FORGIVEN, "G8", "row %u of vertex %u is read, of %u rows and %u vertices",
                            rows->bits[0], corners->bits[0], vertices->rows, group->draw->input_vertices);
    model_value_spoil(result, unknown | outside, UINT32_MAX, origin_of(CAUSE_VERTEX_ROW, 0, thread->pc));
}

static void store(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                  const struct model_value *rows, const struct model_value *value)
{
    struct model_vertex_batch *batch = thread->context;
    struct model_columns *columns = batch->columns;
    const struct model_flag condition = model_flags_condition(thread, alu->condition);
    const uint32_t lanes = thread->live & condition.set, doubtful = thread->live & condition.undefined;
    if ((doubtful && !model_thread_object_to_undefined(run, thread, "the condition of a VPM store",
                                                       lowest_bit(doubtful), condition.origin)) ||
        !check_rows(run, thread, alu, rows, lanes))
        return;
    model_check_output(run, thread, "the VPM", value, lanes);
    const uint32_t undefined = model_value_undefined_lanes(value, UINT32_MAX);
    batch->store_unwaited = true;
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest), row = rows->bits[lane], word = first_word(batch, lane) + row;
        if (row >= columns->rows) {
            model_thread_object(run, thread, RULE_FIRM, "G8", "row %u is written, and the segment has %u", row,
                                columns->rows);
            return;
        }
        columns->words[word] = value->bits[lane];
        columns->marks[word] = (undefined >> lane) & 1 ? MARK_UNDEFINED : MARK_STORED;
    }
}

static void wait_for_stores(struct model_run *run, struct model_thread *thread)
{
    struct model_vertex_batch *batch = thread->context;
    batch->store_unwaited = false;
    if (run->version == QPU_V42 && model_thread_follows(thread, TRAIT_END, 0, 2))
        model_thread_object(run, thread, RULE_FIRM, "G7", "vpmwt lies at or after the thread's end");
}

static void evaluate(struct model_run *run, struct model_thread *thread, const struct qpu_alu *alu,
                     const struct model_value *a, const struct model_value *b, struct model_value *result)
{
    const struct model_vertex_batch *batch = thread->context;
    struct model_value value; /* `result` may be one of the inputs */
    model_value_splat(&value, 0);
    switch (alu->op) {
    case QPU_OP_LDVPMV_IN:
        if (check_rows(run, thread, alu, a, thread->live))
            load_input(run, thread, a->bits[0], &value);
        break;
    case QPU_OP_LDVPMG_IN:
        load_from_vertex(run, thread, a, b, &value);
        break;
    case QPU_OP_IID:
        for (uint32_t rest = thread->live; rest; rest &= rest - 1)
            value.bits[lowest_bit(rest)] = batch->group->inputs[batch->first_column + lowest_bit(rest)].invocation;
        break;
    case QPU_OP_MSF: /* all that is known of a working lane's value is that it is not 0 */
        EACH_LANE(lane)
            result->bits[lane] = (thread->live >> lane) & 1 ? 0xf : 0;
        result->state = VALUE_DEFINED;
        model_value_spoil(result, thread->live, 0xe, origin_of(CAUSE_UNKNOWN_RESULT, 0, thread->pc));
        return;
    case QPU_OP_VPMWT:
        wait_for_stores(run, thread);
        model_give_nothing(thread, result);
        return;
    default:
        store(run, thread, alu, a, b);
        model_give_nothing(thread, result);
        return;
    }
    model_value_spoil(&value, ALL_LANES & ~thread->live, UINT32_MAX, origin_of(CAUSE_PADDING, 0, 0));
    model_value_copy(result, &value);
}

/* Only syncb gets here, for a subgroup's barrier. Its lanes are always together, so nothing waits. */
static void write(struct model_run *run, struct model_thread *thread, enum qpu_magic address,
                  enum qpu_condition condition, const struct model_value *value)
{
    (void)run, (void)address, (void)condition, (void)value;
    thread->section_has_waited = true;
}

static bool check_stored(struct model_run *run, const struct model_thread *thread, uint32_t lane, uint32_t first_row,
                         uint32_t rows)
{
    const struct model_vertex_batch *batch = thread->context;
    const uint8_t *marks = &batch->columns->marks[first_word(batch, lane)];
    for (uint32_t row = first_row; row < first_row + rows; row++)
        if (marks[row] < MARK_STORED)
            return model_thread_object(run, thread, RULE_FIRM, "G10", "the %s ends with row %u not stored in lane %u",
                                       thread->program->key.stage->name, row, lane);
    return true;
}

static bool check_emitted(struct model_run *run, const struct model_thread *thread, uint32_t lane)
{
    const struct model_vertex_batch *batch = thread->context;
    const uint32_t *words = &batch->columns->words[first_word(batch, lane)];
    const uint32_t room = batch->columns->rows, needed = batch->group->shaders->needed_rows;
    const struct model_output_header output = model_output_header(words[0]);
    if (!check_stored(run, thread, lane, 0, 1))
        return false;
    if (output.vertices >= output.rows || output.rows > room)
        return model_thread_object(run, thread, RULE_FIRM, "G10",
                                   "lane %u emits %u vertices with a header of %u rows, in a segment of %u", lane,
                                   output.vertices, output.rows, room);
    if (!check_stored(run, thread, lane, 1, output.vertices))
        return false;
    for (uint32_t vertex = 0; vertex < output.vertices; vertex++) {
        const uint32_t rows = model_vertex_header(words[1 + vertex]).rows, first_row = output.rows + vertex * rows;
        if (rows < needed || first_row + rows > room)
            return model_thread_object(run, thread, RULE_FIRM, "G10",
                                       "vertex %u of lane %u has %u rows from row %u; it needs %u, in a segment of %u",
                                       vertex, lane, rows, first_row, needed, room);
        if (!check_stored(run, thread, lane, first_row, needed))
            return false;
    }
    return true;
}

void model_vertex_thread_ended(struct model_run *run, struct model_thread *thread)
{
    const struct model_vertex_batch *batch = thread->context;
    const struct model_group *group = batch->group;
    const bool is_geometry = batch->columns == &group->outputs;
    thread->pc--; /* for the messages: the last that it issued */
    if (run->version == QPU_V42 && batch->store_unwaited)
        model_thread_object(run, thread, RULE_FIRM, "G6", "no vpmwt follows the last VPM store (erratum GFXH-1684)");
    if (group->shaders->has_geometry && !is_geometry)
        return;
    for (uint32_t rest = thread->live; rest; rest &= rest - 1)
        if (is_geometry ? !check_emitted(run, thread, lowest_bit(rest))
                        : !check_stored(run, thread, lowest_bit(rest), 0, group->shaders->needed_rows))
            return;
}

const struct model_stage model_vertex_stages[V3D_PASSES] = {
    { .name = "coordinate shader", .admit = model_stage_admit, .evaluate = evaluate, .write = write },
    { .name = "vertex shader", .admit = model_stage_admit, .evaluate = evaluate, .write = write },
};

const struct model_stage model_geometry_stages[V3D_PASSES] = {
    { .name = "binning geometry shader", .admit = model_stage_admit, .evaluate = evaluate, .write = write },
    { .name = "geometry shader", .admit = model_stage_admit, .evaluate = evaluate, .write = write },
};
