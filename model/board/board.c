/* Clock, reset, bridges and the power state machine (docs/hardware/v3d.md, sections 2 and 9). */
#include "model/state.h"

enum {
    BRIDGE_DELAY_US = 3,
    STATE_MACHINE_DELAY_US = 5,
    PI5_GRAFX = 0x1040,
    PI5_TEE_CS = 0x50,
};

void model_board_hand_over(struct model *model)
{
    const bool running = model->chip->clocked_at_boot;
    model->board = (struct model_board){ .clock_on = running,
                                         .clock_hertz = model->stepping->boot_hertz,
                                         .grafx = running ? PI5_GRAFX : 0,
                                         .bridges = { { .stop_requested = true }, { .stop_requested = true } } };
}

static bool in_reset(const struct model_board *board)
{
    return !(board->grafx & GRAFX_OUT_OF_RESET);
}

/* Call before the clock or the reset changes. */
static void account_for_clock(struct model *model)
{
    struct model_board *board = &model->board;
    if (in_reset(board) && board->clock_on && model->now_us > board->clock_changed_at)
        board->reset_saw_clock = true;
    board->clock_changed_at = model->now_us;
}

void model_board_switch_clock(struct model *model, bool on)
{
    account_for_clock(model);
    model->board.clock_on = on;
}

static bool bridge_is_stopped(const struct model *model, const struct model_bridge *bridge)
{
    if (model->config.defect == MODEL_BRIDGE_SILENT)
        return true;
    return model->now_us >= bridge->obeys_at ? bridge->stop_requested : !bridge->stop_requested;
}

static uint32_t stopped_bridges(const struct model *model)
{
    return (uint32_t)bridge_is_stopped(model, &model->board.bridges[0]) +
           bridge_is_stopped(model, &model->board.bridges[1]);
}

const char *model_board_obstacle(const struct model *model)
{
    const struct model_board *board = &model->board;
    if (!board->clock_on)
        return "its clock is off";
    if (in_reset(board))
        return "it is held in reset (GRAFX bit 6 is 0)";
    if (!board->ever_reset)
        return "it has had no reset since the boot, and may be stuck";
    if (model->chip->bridges && stopped_bridges(model))
        return "a bus bridge is stopped";
    if (model->now_us < board->state_machine_idle_at)
        return "the power state machine is resetting it";
    return NULL;
}

static bool has_password(struct model *model, uint64_t address, uint32_t value)
{
    return (value & ~PM_VALUE_BITS) == PM_PASSWORD ||
           model_object(model, RULE_FIRM, "power: 0x%08x is written at 0x%llx without the password 0x5a", value,
                        (unsigned long long)address);
}

static void write_grafx(struct model *model, uint32_t value)
{
    struct model_board *board = &model->board;
    const bool was_held = in_reset(board);
    account_for_clock(model);
    board->grafx = value & PM_VALUE_BITS;
    if (in_reset(board) && !was_held) {
        if (model->chip->bridges && stopped_bridges(model) != COUNT_OF(board->bridges))
            model_object(model, RULE_FIRM, "power: V3D is reset while a bus bridge is open");
        board->reset_saw_clock = false;
        memset(&model->gpu, 0, sizeof model->gpu);
    } else if (was_held && !in_reset(board)) {
        if (!board->reset_saw_clock)
            model_object(model, RULE_FIRM, "power: the reset ends before the V3D clock has run during it");
        board->ever_reset = true;
    }
}

static void write_bridge(struct model *model, struct model_bridge *bridge, uint32_t value)
{
    const bool stop = value & ASB_REQUEST_STOP;
    if (stop == bridge->stop_requested)
        return;
    if (!stop && (in_reset(&model->board) || !model->board.clock_on))
        model_object(model, RULE_FIRM, "power: a bus bridge is opened while V3D is in reset or has no clock");
    bridge->stop_requested = stop;
    bridge->obeys_at = model->now_us + BRIDGE_DELAY_US;
}

static void request_reset(struct model *model)
{
    struct model_board *board = &model->board;
    board->state_machine_ran = board->power_off_cleared;
    board->state_machine_idle_at =
        model->config.defect == MODEL_BRIDGE_SILENT ? UINT64_MAX : model->now_us + STATE_MACHINE_DELAY_US;
    memset(&model->gpu, 0, sizeof model->gpu);
}

static bool is_register(uint64_t block, uint32_t offset, uint64_t address)
{
    return block != 0 && address == block + offset;
}

static struct model_bridge *find_bridge(struct model *model, uint64_t address)
{
    if (is_register(model->chip->bridges, ASB_SLAVE, address))
        return &model->board.bridges[0];
    return is_register(model->chip->bridges, ASB_MASTER, address) ? &model->board.bridges[1] : NULL;
}

bool model_board_read(struct model *model, uint64_t address, uint32_t *value)
{
    const struct v3d_chip *chip = model->chip;
    const struct model_bridge *bridge = find_bridge(model, address);
    if (address == chip->grafx)
        *value = model->board.grafx;
    else if (bridge)
        *value = (bridge->stop_requested ? ASB_REQUEST_STOP : 0) | (bridge_is_stopped(model, bridge) ? ASB_STOPPED : 0);
    else if (is_register(chip->bridges, ASB_IDENT, address))
        *value = ASB_IDENT_WORD;
    else if (is_register(chip->state_machine, SMS_TEE_CS, address))
        *value = PI5_TEE_CS;
    else if (is_register(chip->state_machine, SMS_REE_CS, address))
        *value = model->now_us < model->board.state_machine_idle_at ? SMS_RESETTING : 0;
    else
        return false;
    if (model->config.defect == MODEL_NO_GPU)
        *value = 0;
    return true;
}

bool model_board_write(struct model *model, uint64_t address, uint32_t value)
{
    const struct v3d_chip *chip = model->chip;
    struct model_bridge *bridge = find_bridge(model, address);
    if (address == chip->grafx) {
        if (has_password(model, address, value))
            write_grafx(model, value);
    } else if (bridge) {
        if (has_password(model, address, value))
            write_bridge(model, bridge, value);
    } else if (is_register(chip->state_machine, SMS_TEE_CS, address)) {
        model->board.power_off_cleared = value & SMS_CLEAR_POWER_OFF;
    } else if (is_register(chip->state_machine, SMS_REE_CS, address)) {
        if ((value & SMS_STATE) == SMS_REQUEST_RESET)
            request_reset(model);
    } else {
        return false;
    }
    return true;
}
