/* Loads, stores and atomics. A load of several scalars gives their sum, with the weights 1, 3, 5 and 7 along each axis.
 */
#include "tests/random/reference/workgroup.h"

static uint32_t element_bytes(enum element element)
{
    if (element == ELEMENT_U8 || element == ELEMENT_I8)
        return 1;
    return element == ELEMENT_U16 || element == ELEMENT_I16 || element == ELEMENT_HALF_FLOAT ? 2 : 4;
}

static uint8_t *address_of(struct workgroup *group, const struct memory *memory, uint32_t index,
                           struct invocation *invocation)
{
    const struct contents *buffers = group->results->buffers;
    const uint32_t offset =
        index % memory_length(group->program, memory) * memory->components * element_bytes(memory->element);
    switch (memory->scope) {
    case SCOPE_INPUT:
    case SCOPE_PUSH:
        return (uint8_t *)buffers[BUFFER_SOURCE].after + memory->offset + offset;
    case SCOPE_VIEW:
    case SCOPE_SLOT:
    case SCOPE_TWIN:
        return (uint8_t *)&buffers[BUFFER_SLOTS].after[invocation->id * SLOT_WORDS] + memory->offset + offset;
    case SCOPE_OUTSIDE:
        return memset(group->nowhere, 0, sizeof group->nowhere);
    case SCOPE_ARRAY:
        return (uint8_t *)invocation->arrays[memory->offset] + offset;
    case SCOPE_OWN_SHARED:
        return (uint8_t *)&group->shared[memory->offset][invocation->local_index * OWN_SHARED_WORDS] + offset;
    case SCOPE_ALL_SHARED:
        return (uint8_t *)group->shared[memory->offset] + offset;
    case SCOPE_SHARED_TALLY:
        return (uint8_t *)group->shared_tallies + offset;
    default:
        return (uint8_t *)buffers[memory->scope == SCOPE_SUMS ? BUFFER_SUMS : BUFFER_TALLIES].after + offset;
    }
}

static uint32_t read_element(enum element element, const uint8_t *address)
{
    uint32_t bits = 0;
    memcpy(&bits, address, element_bytes(element));
    switch (element) {
    case ELEMENT_I8:
        return (bits ^ 0x80) - 0x80;
    case ELEMENT_I16:
        return (bits ^ 0x8000) - 0x8000;
    case ELEMENT_HALF_FLOAT: /* a whole number below 2048 */
        return bits ? (0x400 | (bits & 0x3ff)) >> (25 - (bits >> 10)) : 0;
    case ELEMENT_BOOL:
        return bits & 1;
    case ELEMENT_LOW_BITS:
        return bits & SMALL_TABLE_BITS;
    default:
        return bits;
    }
}

static void write_element(enum element element, uint8_t *address, uint32_t value)
{
    if (element == ELEMENT_HALF_FLOAT && (value &= 2047))
        value = (highest_bit(value) + 15) << 10 | ((value << (10 - highest_bit(value))) & 0x3ff);
    memcpy(address, &value, element_bytes(element));
}

static uint32_t load(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    const struct memory *memory = &memories[node->a];
    const uint8_t *address = address_of(group, memory, child_word(group, node, 0, invocation), invocation);
    uint32_t sum = 0;
    for (uint32_t i = 0; i < memory->components; i++)
        sum += (2 * i + 1) * read_element(memory->element, address + i * element_bytes(memory->element));
    return sum;
}

static void store(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    const struct memory *memory = &memories[node->a];
    uint32_t values[4];
    for (uint32_t i = 0; i < memory->components; i++)
        values[i] = child_word(group, node, 1 + i, invocation);
    uint8_t *address = address_of(group, memory, child_word(group, node, 0, invocation), invocation);
    for (uint32_t i = 0; i < memory->components; i++)
        write_element(memory->element, address + i * element_bytes(memory->element), values[i]);
}

static uint32_t after_atomic(enum atomic atomic, uint32_t old, uint32_t value, uint32_t comparand)
{
    const uint32_t outcomes[ATOMIC_COUNT] = {
        old + value, min_u32(old, value),           max_u32(old, value), old & value, old | value, old ^ value,
        value,       old == comparand ? value : old
    };
    return outcomes[atomic];
}

static void atomic(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    const struct memory *memory = &memories[node->a];
    const bool tally = memory->scope >= SCOPE_SHARED_TALLY;
    const uint32_t index = child_word(group, node, 0, invocation), value = child_word(group, node, 1, invocation);
    const uint32_t comparand = child_word(group, node, 2, invocation);
    uint8_t *address = address_of(group, memory, tally ? 2 * node->b + index % 2 : index, invocation);
    const uint32_t old = read_element(ELEMENT_WORD, address);
    const uint32_t sum = float_to_bits(bits_to_float(old) + (float)(value & 15));
    write_element(ELEMENT_WORD, address,
                  memory->scope == SCOPE_SUMS ? sum : after_atomic(node->b, old, value, comparand));
    if (!tally && memory->scope != SCOPE_OUTSIDE)
        invocation->variables[node->variable] = old;
}

static uint32_t *own_texel(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    const uint32_t texel = OWN_TEXELS * invocation->id + child_word(group, node, 0, invocation) % OWN_TEXELS;
    return group->results->buffers[BUFFER_IMAGES + STORAGE_IMAGE].after +
           texel * group->program->images[STORAGE_IMAGE].format->channels;
}

static uint32_t look_up(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    const struct image *image = &group->program->images[node->a];
    if (node->a == STORAGE_IMAGE)
        return image_load(image, own_texel(group, node, invocation), lookup_of(node->b, node->d));
    uint32_t operands[4];
    for (uint32_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = child_word(group, node, i, invocation);
    return image_look_up(image, group->results->buffers[BUFFER_IMAGES + node->a].after, lookup_of(node->b, node->d),
                         operands);
}

/* Channel i gets the value times 2 i + 1. */
static void write_texel(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    const struct image_format *format = group->program->images[STORAGE_IMAGE].format;
    uint32_t *channels = own_texel(group, node, invocation);
    const uint32_t value = child_word(group, node, 1, invocation), comparand = child_word(group, node, 2, invocation);
    if (node->kind == NODE_TEXEL_ATOMIC) {
        invocation->variables[node->variable] = channels[0];
        channels[0] = after_atomic(node->b, channels[0], value, comparand);
        return;
    }
    for (uint32_t i = 0; i < format->channels; i++)
        channels[i] = format_channel_of(format, value * (2 * i + 1));
}

/* One part of a record in one of its homes. */
struct field {
    uint32_t *words;
    const uint32_t *offsets; /* of its leaves */
    uint32_t first_leaf;
};

static struct field field_of(struct workgroup *group, const struct node *node, enum home home, uint32_t first_child,
                             struct invocation *invocation)
{
    const struct record *record = &group->program->record;
    const struct path *path = &record->paths.items[node->b];
    uint32_t leaf = path->first_leaf;
    for (uint32_t i = 0; i < path->index_count; i++)
        leaf += child_word(group, node, first_child + i, invocation) % path->indices[i].count * path->indices[i].leaves;
    uint32_t *words = home >= HOME_LOCAL ? invocation->records[home - HOME_LOCAL]
                                         : group->results->buffers[BUFFER_RECORDS + home].after;
    if (home == HOME_FIRST || home == HOME_SECOND)
        words += invocation->id * record->homes[home].words;
    return (struct field){ words, record->homes[home].offsets + leaf, leaf };
}

static uint32_t load_field(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    const struct record *record = &group->program->record;
    const struct shape *shape = record->paths.items[node->b].shape;
    const struct field field = field_of(group, node, node->a, 0, invocation);
    const uint32_t rows = shape->leaves / shape->count;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < shape->leaves; i++)
        sum += (2 * (i / rows) + 1) * (2 * (i % rows) + 1) *
               record_value_of(record, field.first_leaf + i, field.words[field.offsets[i]]);
    return sum;
}

/* Leaf i of the part gets the value times 2 i + 1, or else what the other home has. */
static void write_field(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    const struct record *record = &group->program->record;
    const struct path *path = &record->paths.items[node->b];
    const struct field field = field_of(group, node, node->a, 0, invocation);
    if (node->kind == NODE_COPY_FIELD) {
        const struct field source = field_of(group, node, node->c, path->index_count, invocation);
        for (uint32_t i = 0; i < path->shape->leaves; i++)
            field.words[field.offsets[i]] = source.words[source.offsets[i]];
        return;
    }
    const uint32_t value = child_word(group, node, path->index_count, invocation);
    for (uint32_t i = 0; i < path->shape->leaves; i++)
        field.words[field.offsets[i]] = record_bits_of(record, field.first_leaf + i, value * (2 * i + 1));
}

uint32_t reference_load(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    if (node->kind == NODE_TEXEL)
        return look_up(group, node, invocation);
    return node->kind == NODE_LOAD ? load(group, node, invocation) : load_field(group, node, invocation);
}

void reference_write(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    if (node->kind == NODE_STORE)
        store(group, node, invocation);
    else if (node->kind == NODE_ATOMIC)
        atomic(group, node, invocation);
    else if (node->kind == NODE_STORE_TEXEL || node->kind == NODE_TEXEL_ATOMIC)
        write_texel(group, node, invocation);
    else
        write_field(group, node, invocation);
}

void reference_start_memory(struct workgroup *group, struct invocation *invocation)
{
    const struct program *program = group->program;
    for (uint32_t i = 0; i < MAX_ARRAY_LENGTH; i++) {
        const uint32_t value = i * ARRAY_STEP + invocation->id;
        invocation->arrays[0][i] = invocation->arrays[1][i] = value;
        invocation->arrays[2][3 * i] = invocation->arrays[2][3 * i + 1] = invocation->arrays[2][3 * i + 2] = value;
    }
    for (uint32_t i = 0; i < SHARED_ARRAYS * OWN_SHARED_WORDS; i++)
        group->shared[i % SHARED_ARRAYS][invocation->local_index * OWN_SHARED_WORDS + i / SHARED_ARRAYS] = FILL_WORD;
    for (uint32_t i = 0; i < TALLY_WORDS; i++)
        group->shared_tallies[i] = FILL_WORD;
    /* The kernel starts by copying the input record to these. */
    for (enum home home = HOME_LOCAL; home < HOME_COUNT && program->record.paths.count; home++)
        record_fill(&program->record, home, program->input[HOME_INPUT], invocation->records[home - HOME_LOCAL]);
}
