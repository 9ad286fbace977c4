/* The rules for lookups and barriers: R32, R39 to R45, T1 and T2. */
#include "qpu/rules/validator.h"

enum {
    QUEUE_ENTRIES = 16, /* for all threads of a QPU */
    CONFIG_PER_LANE = 0x80,
    OP_COMPARE_EXCHANGE = 3,
    OP_FIRST_WITHOUT_DATA = 8, /* increment, decrement, not */
    OP_LAST_ATOMIC = 10,
    OP_PLAIN = 15,
    MAX_CONFIG_WORDS = 3,
    RESULT_MASK = 0xf, /* of the first */
};

#define TOP_BYTE 0xff000000u

struct lookup {
    bool is_valid, is_store;
    uint32_t results;
};

static struct lookup classify(uint32_t config, uint32_t data_words)
{
    const uint32_t op = (config >> 3) & 15, type = config & 7;
    const uint32_t words = type >= 2 && type <= 4 ? type : 1;
    if (op == OP_PLAIN && data_words == 0)
        return (struct lookup){ .is_valid = true, .results = words };
    if (op == OP_PLAIN)
        return (struct lookup){ .is_valid = data_words == words, .is_store = true };
    if (data_words == 0) /* the lower ops then prefetch or work on the cache */
        return (struct lookup){ .is_valid = op <= OP_LAST_ATOMIC, .results = op >= OP_FIRST_WITHOUT_DATA };
    return (struct lookup){ .is_valid = op <= OP_LAST_ATOMIC && data_words == (op == OP_COMPARE_EXCHANGE ? 2u : 1u),
                            .results = 1 };
}

static uint32_t queue_size(const struct validator *validator)
{
    return QUEUE_ENTRIES / validator->program->threads;
}

static bool request(struct validator *validator, struct path *path, uint32_t at)
{
    const uint32_t config = path->config & 0xff;
    if ((validator->summaries[at].traits & LAUNCHES_CONDITIONALLY) && !(config & CONFIG_PER_LANE))
        return rule_broken(validator, 44, at, NOWHERE, "a conditional launch without per_lane");

    uint32_t result_counts = 0;
    for (uint32_t counts = path->data_counts; counts; counts &= counts - 1) {
        const struct lookup lookup = classify(config, lowest_bit(counts));
        if (!lookup.is_valid) {
            return rule_broken(validator, 43, at, path_witness(path, EVENT_TMUD),
                               "the number of tmud writes does not fit the lookup's op and type");
        }
        result_counts |= path->result_counts << lookup.results;
        if (lookup.is_store)
            path_note(path, EVENT_STORE, at);
        if (lookup.results)
            path_note(path, EVENT_REQUEST, at);
    }
    path->result_counts = result_counts;
    return true;
}

static bool take_config_word(struct validator *validator, struct path *path, uint32_t at, const uint32_t *word)
{
    if (path->config_counts & 1)
        path->texture_results = word ? 1u << count_bits(*word & RESULT_MASK) : 0;
    path->config_counts <<= 1;
    return !(path->config_counts >> (MAX_CONFIG_WORDS + 1)) ||
           rule_broken(validator, RULES_OF_TEXTURES + 1, at, NOWHERE, "a lookup has more than three config words");
}

static bool launch_texture(struct validator *validator, struct path *path, uint32_t at)
{
    if (path->config_counts & 1)
        return rule_broken(validator, RULES_OF_TEXTURES + 1, at, NOWHERE, "a texture lookup has no config word");
    if (path->texture_results & 1)
        path_note(path, EVENT_STORE, at);
    if (path->texture_results > 1) {
        path_note(path, EVENT_REQUEST, at);
        path->safe_pops = path->safe_pops ? path->safe_pops : path->result_counts;
    }
    uint32_t result_counts = 0;
    for (uint32_t counts = path->texture_results; counts; counts &= counts - 1)
        result_counts |= path->result_counts << lowest_bit(counts);
    path->result_counts = result_counts;
    path->config_counts = path->data_counts = 1;
    path_forget(path, EVENT_TMUD);
    path_forget(path, EVENT_TEXTURE_SETUP);
    return true;
}

static bool launch(struct validator *validator, struct path *path, uint32_t at, const uint32_t *uniform)
{
    if (path_has(path, EVENT_BARRIER))
        return rule_broken(validator, 45, at, path_witness(path, EVENT_BARRIER),
                           "a launch between syncb and its switch");
    if (validator->summaries[at].traits & LAUNCHES_TEXTURE)
        return launch_texture(validator, path, at);
    if (path_has(path, EVENT_TEXTURE_SETUP))
        return rule_broken(validator, RULES_OF_TEXTURES + 1, at, path_witness(path, EVENT_TEXTURE_SETUP),
                           "a buffer lookup is launched inside a texture lookup");
    if (validator->summaries[at].traits & LOADS_CONFIG) {
        path->config = uniform ? *uniform : 0;
        path->known_config = uniform ? UINT32_MAX : 0;
    }
    if (!(path->known_config & 0xff))
        path->result_counts = 0;
    else if (!request(validator, path, at))
        return false;
    path->config = path->config >> 8 | TOP_BYTE;
    path->known_config = path->known_config >> 8 | TOP_BYTE;
    path->data_counts = 1;
    path_forget(path, EVENT_TMUD);
    return true;
}

/* A launch and a pop can share an instruction, so the queue is counted for both at once. */
static bool launch_and_pop(struct validator *validator, struct path *path, uint32_t at, const uint32_t *uniform)
{
    const uint32_t traits = validator->summaries[at].traits;
    const bool pops = traits & POPS;
    if (pops && (path->result_counts & 1))
        return rule_broken(validator, 40, at, NOWHERE, "ldtmu with no result outstanding");
    if (pops && (path->safe_pops & 1))
        return rule_broken(validator, RULES_OF_TEXTURES + 2, at, path_witness(path, EVENT_REQUEST),
                           "a texture's result is read with no switch since its launch");
    if ((traits & LAUNCHES) && !launch(validator, path, at, uniform))
        return false;

    const uint32_t excess = path->result_counts >> (queue_size(validator) + 1);
    if (excess >> pops)
        return rule_broken(validator, 39, at, NOWHERE, "more result words are outstanding than the queue holds");
    if (excess && validator->program->version == QPU_V71 && path_has(path, EVENT_POP)) {
        return rule_broken(validator, 41, at, path_witness(path, EVENT_POP),
                           "the launch overfills the queue before the ldtmu beside it makes room");
    }
    if (pops) {
        path->result_counts >>= 1;
        path->safe_pops >>= 1;
        path_note(path, EVENT_POP, at);
    }
    return true;
}

static bool barrier(struct validator *validator, struct path *path, uint32_t at)
{
    if (path_has(path, EVENT_BARRIER))
        return rule_broken(validator, 45, at, path_witness(path, EVENT_BARRIER), "a second syncb before the switch");
    if (path->result_counts > 1)
        return rule_broken(validator, 45, at, path_witness(path, EVENT_REQUEST), "a result is unpopped at a barrier");
    path_note(path, EVENT_BARRIER, at);
    return !path_has(path, EVENT_STORE) ||
           rule_doubted(validator, 45, at, path_witness(path, EVENT_STORE), "no tmuwt between a store and a barrier");
}

bool rules_step_memory(struct validator *validator, struct path *path, uint32_t at, const uint32_t *uniform)
{
    const uint32_t traits = validator->summaries[at].traits;
    if (traits & (LAUNCHES | WRITES_SYNCB)) {
        if (path->in_last_section)
            return rule_broken(validator, 32, at, path_witness(path, EVENT_SWITCH),
                               "a launch or syncb in the last section");
        path_forget(path, EVENT_IDLE_SECTION);
    }
    if (traits & HAS_TMUWT)
        path_forget(path, EVENT_STORE);
    if (traits & WRITES_TMUC)
        path->config = path->known_config = traits & RESETS_TMUC ? UINT32_MAX : 0;
    if (traits & (TAKES_CONFIG_WORD | WRITES_TEXTURE_OPERAND))
        path_note(path, EVENT_TEXTURE_SETUP, at);
    if ((traits & TAKES_CONFIG_WORD) && !take_config_word(validator, path, at, uniform))
        return false;
    if (traits & (WRITES_TMUD | WRITES_TEXTURE_OPERAND)) {
        path->data_counts <<= 1;
        if (path->data_counts >> queue_size(validator)) {
            return rule_broken(validator, 42, at, path_witness(path, EVENT_TMUD),
                               "a lookup has more register writes than the queue holds");
        }
        if (!path_has(path, EVENT_TMUD))
            path_note(path, EVENT_TMUD, at);
    }
    if ((traits & (LAUNCHES | POPS)) && !launch_and_pop(validator, path, at, uniform))
        return false;
    return !(traits & WRITES_SYNCB) || barrier(validator, path, at);
}
