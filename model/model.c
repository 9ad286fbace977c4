/* The model's bus, regions and objections. */
#include "model/core/machine.h"
#include "model/graphics/frames.h"
#include "model/observe/observer.h"

#include <stdarg.h>
#include <stdio.h>

/* The streaming rates are fitted to boards (docs/model.md, "Time and counts"). The first row of a version is its
 * default. */
static const struct model_stepping steppings[] = {
    { .version = QPU_V42,
      .qpus = 8,
      .hub_identity = { 0x000e1124, 0x100, 0x0e00 },
      .core_identity = { 0x81001422, 0x40078121 },
      .mmu_debug_info = 0x550,
      .board_revision = 0xb03115,
      .boot_hertz = 250000000,
      .highest_hertz = 500000000,
      .read_bytes_per_kilocycle = 14400,
      .written_bytes_per_kilocycle = 7500,
      .group_id_register = 0,
      .vectors_wrap = true },
    { .version = QPU_V71,
      .qpus = 12,
      .hub_identity = { 0x00081117, 0x1900, 0x00020a10 },
      .core_identity = { 0x81001431, 0xc0078101 },
      .mmu_debug_info = 0x20804664,
      .board_revision = 0xb04171,
      .boot_hertz = 500000000,
      .highest_hertz = 960000000,
      .read_bytes_per_kilocycle = 15000,
      .written_bytes_per_kilocycle = 15000,
      .group_id_register = 3 },
    { .version = QPU_V71,
      .qpus = 16,
      .hub_identity = { 0x00081117, 0x1900, 0x0700 },
      .core_identity = { 0x81001441, 0xc0078101 },
      .mmu_debug_info = 0x20804664,
      .board_revision = 0xc04170,
      .boot_hertz = 500000000,
      .highest_hertz = 800000000,
      .read_bytes_per_kilocycle = 15000,
      .written_bytes_per_kilocycle = 15000,
      .group_id_register = 3 },
};

static const char *const defect_names[MODEL_DEFECT_COUNT] = {
    [MODEL_HEALTHY] = "healthy",           [MODEL_MAILBOX_SILENT] = "mailbox-silent",
    [MODEL_MAILBOX_IDLE] = "mailbox-idle", [MODEL_NO_GPU] = "no-gpu",
    [MODEL_DEADBEEF] = "deadbeef",         [MODEL_BRIDGE_SILENT] = "bridge-silent",
    [MODEL_MMU_STUCK] = "mmu-stuck",       [MODEL_QPUS_DEAD] = "qpus-dead",
    [MODEL_STORES_LOST] = "stores-lost",
};

const char *model_defect_name(enum model_defect defect)
{
    return defect_names[defect];
}

bool model_tolerates(const struct model *model, enum model_certainty certainty)
{
    return certainty == RULE_SUSPECTED || (certainty == RULE_FORGIVEN && model->strictness != MODEL_OWN_CODE) ||
           (certainty == RULE_OPEN && model->strictness == MODEL_EXPERIMENT);
}

static char *place_for_warning(struct model *model, const char *rule, const char *format)
{
    model->counts.warnings++;
    for (uint32_t i = 0; i < model->warning_kinds; i++)
        if (model->warnings[i].rule == rule && model->warnings[i].format == format)
            return NULL;
    if (model->warning_kinds == MODEL_WARNING_KINDS)
        return NULL;
    struct model_warning *warning = &model->warnings[model->warning_kinds++];
    warning->rule = rule;
    warning->format = format;
    return warning->message;
}

char *model_complain(struct model *model, enum model_certainty certainty, const char *rule, const char *format)
{
    if (model_tolerates(model, certainty))
        return place_for_warning(model, rule, format);
    if (model->gpu.job == JOB_RUNNING) {
        model->gpu.job = JOB_STUCK;
        model->run->core.horizon = 0; /* which ends the running thread's turn */
    }
    model->fault_is_fresh = false;
    if (model->objection.kind == ERROR_NONE && model->deferred.kind != ERROR_NONE) {
        model->objection = model->deferred;
        model->deferred.kind = ERROR_NONE;
    }
    if (model->objection.kind != ERROR_NONE)
        return NULL;
    model->fault = (struct model_fault){ 0 };
    model->objection.kind = ERROR_RULE;
    return model->objection.message;
}

bool model_object(struct model *model, enum model_certainty certainty, const char *format, ...)
{
    char *message = model_complain(model, certainty, NULL, format);
    if (message) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, ERROR_MESSAGE_BYTES, format, arguments);
        va_end(arguments);
    }
    return model_tolerates(model, certainty);
}

uint8_t *model_ram(const struct model *model, uint64_t physical, uint32_t bytes)
{
    const struct bus_ram *ram = &model->config.ram;
    const uint64_t offset = physical - ram->physical;
    return offset <= ram->size && bytes <= ram->size - offset ? ram->bytes + offset : NULL;
}

/* Finds the block and offset of a V3D register. */
static bool locate(const struct v3d_chip *chip, uint64_t address, enum model_gpu_block *block, uint32_t *offset)
{
    *block = address - chip->hub < chip->hub_bytes ? GPU_HUB : GPU_CORE;
    *offset = (uint32_t)(address - (*block == GPU_HUB ? chip->hub : chip->core));
    return *block == GPU_HUB || address - chip->core < chip->core_bytes;
}

static bool gpu_answers(struct model *model, uint64_t address)
{
    if (model->config.defect == MODEL_DEADBEEF || model->config.defect == MODEL_NO_GPU)
        return false;
    const char *obstacle = model_board_obstacle(model);
    return !obstacle || model_object(model, RULE_FIRM, "power: the V3D register at 0x%llx is touched while %s",
                                     (unsigned long long)address, obstacle);
}

static uint32_t read_register(void *context, uint64_t address)
{
    struct model *model = context;
    enum model_gpu_block block;
    uint32_t offset, value = 0;
    if (address % 4 != 0)
        model_object(model, RULE_FIRM, "bus: a read at the unaligned address 0x%llx", (unsigned long long)address);
    else if (locate(model->chip, address, &block, &offset))
        value = gpu_answers(model, address)            ? model_gpu_read(model, block, offset)
                : model->config.defect == MODEL_NO_GPU ? 0
                                                       : 0xdeadbeef;
    else if (address - model->chip->mailbox < MAILBOX_REGISTER_BYTES)
        value = model_firmware_read(model, (uint32_t)(address - model->chip->mailbox));
    else if (!model_board_read(model, address, &value))
        model_object(model, RULE_FIRM, "bus: a read at 0x%llx, where there is no register",
                     (unsigned long long)address);
    return value;
}

static void write_register(void *context, uint64_t address, uint32_t value)
{
    struct model *model = context;
    enum model_gpu_block block;
    uint32_t offset;
    if (locate(model->chip, address, &block, &offset)) {
        if (gpu_answers(model, address))
            model_gpu_write(model, block, offset, value);
    } else if (address - model->chip->mailbox < MAILBOX_REGISTER_BYTES) {
        model_firmware_write(model, (uint32_t)(address - model->chip->mailbox), value);
    } else if (!model_board_write(model, address, value)) {
        model_object(model, RULE_FIRM, "bus: a write at 0x%llx, where there is no register",
                     (unsigned long long)address);
    }
}

static uint64_t now_us(void *context)
{
    return ((const struct model *)context)->now_us;
}

static void delay_us(void *context, uint32_t microseconds)
{
    ((struct model *)context)->now_us += microseconds;
}

static void barrier(void *context)
{
    model_caches_note_barrier(context);
}

static bool take_objection(void *context, struct error *error)
{
    struct model *model = context;
    if (model->objection.kind == ERROR_NONE)
        return true;
    *error = model->objection;
    model->objection.kind = ERROR_NONE;
    return false;
}

struct creation {
    struct arena *arena;
    uint32_t qpus;
    struct model *model;
};

static bool allocate(void *context, struct error *error)
{
    (void)error;
    struct creation *creation = context;
    creation->model = ARENA_NEW(creation->arena, struct model);
    /* An arena aligns to less than a thread needs. */
    char *room = ARENA_UNINITIALISED(creation->arena, char,
                                     sizeof(struct model_thread) * THREAD_SLOTS * creation->qpus +
                                         _Alignof(struct model_thread));
    creation->model->threads = (void *)(room + -(uintptr_t)room % _Alignof(struct model_thread));
    return true;
}

static const struct model_stepping *find_stepping(const struct model_config *config)
{
    for (size_t i = 0; i < COUNT_OF(steppings); i++)
        if (steppings[i].version == config->version && (config->qpus == 0 || config->qpus == steppings[i].qpus))
            return &steppings[i];
    return NULL;
}

bool model_create(struct arena *arena, const struct model_config *config, struct model **created, struct error *error)
{
    const struct model_stepping *stepping = find_stepping(config);
    if (!stepping)
        return error_set(error, ERROR_INVALID, "no V3D %u has %u QPUs", (uint32_t)config->version, config->qpus);
    struct creation creation = { .arena = arena, .qpus = stepping->qpus };
    if (!arena_guard(arena, allocate, &creation, error))
        return error_prefix(error, "creating the model");
    struct model *model = *created = creation.model;
    model->config = *config;
    model->chip = v3d_chip(config->version);
    model->stepping = stepping;
    model->arena = arena;
    model->random.state = config->seed;
    model->bus = (struct bus){ .context = model,
                               .read32 = read_register,
                               .write32 = write_register,
                               .now_us = now_us,
                               .delay_us = delay_us,
                               .barrier = barrier,
                               .check = take_objection,
                               .ram = config->ram };
    model_board_hand_over(model);
    return true;
}

const struct bus *model_bus(const struct model *model)
{
    return &model->bus;
}

void model_set_strictness(struct model *model, enum model_strictness strictness)
{
    model->strictness = strictness;
}

/* A job that is left running, after a timeout, cannot go on once its regions change. */
static void change_regions(struct model *model)
{
    if (model->gpu.job == JOB_RUNNING)
        model->gpu.job = JOB_STUCK;
    model_caches_note_cpu_access(model);
}

bool model_describe(struct model *model, uint32_t address, uint32_t bytes, enum model_region_kind kind,
                    const char *name, struct error *error)
{
    if (address % V3D_PAGE_BYTES != 0)
        return error_set(error, ERROR_INVALID, "the region %s starts at 0x%x, inside a page", name, address);
    change_regions(model);
    const uint32_t first = address >> MMU_PAGE_SHIFT, pages = max_u32(divide_up(bytes, V3D_PAGE_BYTES), 1);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < model->region_count; i++) {
        const struct model_region *old = &model->regions[i];
        const uint32_t old_first = old->address >> MMU_PAGE_SHIFT;
        if (old_first >= first + pages || first >= old_first + old->pages)
            model->regions[kept++] = *old;
    }
    model->region_count = kept;
    if (kept == MODEL_MAX_REGIONS)
        return error_set(error, ERROR_TOO_LARGE, "more than %u regions of GPU memory", kept);
    struct model_region *region = &model->regions[model->region_count++];
    *region = (struct model_region){ .address = address, .bytes = bytes, .pages = pages, .kind = kind };
    snprintf(region->name, sizeof region->name, "%s", name);
    return true;
}

void model_forget_regions(struct model *model)
{
    change_regions(model);
    model->region_count = 0;
    model_frames_forget(model);
}

void model_add_observer(struct model *model, struct model_observer *observer)
{
    observer->next = model->observers;
    model->observers = observer;
}

void model_forget_observers(struct model *model)
{
    model->observers = NULL;
    model->defers_unset_shared = false;
}

struct model_counts model_counts(const struct model *model)
{
    struct model_counts counts = model->counts;
    for (uint32_t i = 0; counts.warnings && i < model->warning_kinds; i++)
        counts.warning_kinds[i] = model->warnings[i].message;
    counts.first_warning = counts.warning_kinds[0];
    const struct model_program *program = model->run && counts.executed ? model->run->programs : NULL;
    if (program) {
        counts.issued = program->issued;
        counts.issued_count = model_program_tally(program);
    }
    counts.clock_hertz = model->board.clock_hertz;
    counts.run_us = model_microseconds(counts.cycles, counts.clock_hertz);
    return counts;
}
