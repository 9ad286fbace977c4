#include "harness/suite/coder.h"

static void put(struct codec *codec, const void *bytes, uint32_t size)
{
    byte_list *output = codec->output;
    const uint32_t padded = round_up(size, 4);
    LIST_RESERVE(codec->arena, output, output->count + padded);
    if (size) {
        memset(output->items + output->count + padded - 4, 0, 4);
        memcpy(output->items + output->count, bytes, size);
    }
    output->count += padded;
}

/* NULL, and the codec damaged, if the record is too short. */
static const uint8_t *take(struct codec *codec, uint32_t size)
{
    const uint8_t *bytes = codec->next;
    if (size > (size_t)(codec->end - bytes)) {
        codec->damaged = true;
        codec->next = codec->end;
        return NULL;
    }
    codec->next += round_up(size, 4);
    return bytes;
}

void code_word(struct codec *codec, uint32_t *word)
{
    if (codec->output)
        put(codec, word, 4);
    else if (codec->next == codec->end)
        *word = 0;
    else
        memcpy(word, take(codec, 4), 4);
}

uint32_t code_choice(struct codec *codec, uint32_t choice, uint32_t choice_count)
{
    code_word(codec, &choice);
    codec->damaged |= choice >= choice_count;
    return choice < choice_count ? choice : 0;
}

void code_switch(struct codec *codec, bool *on)
{
    *on = code_choice(codec, *on, 2);
}

void code_real(struct codec *codec, double *real)
{
    uint32_t words[2];
    memcpy(words, real, sizeof words);
    code_word(codec, &words[0]);
    code_word(codec, &words[1]);
    memcpy(real, words, sizeof words);
}

void code_blob(struct codec *codec, struct test_blob *blob)
{
    code_word(codec, &blob->size);
    if (codec->output)
        put(codec, blob->bytes, blob->size);
    else if (!(blob->bytes = take(codec, blob->size)))
        blob->size = 0;
}

void code_string(struct codec *codec, void *item)
{
    const char **string = item;
    struct test_blob blob = { 0 };
    if (codec->output && *string && **string)
        blob = (struct test_blob){ .bytes = (const uint8_t *)*string, .size = (uint32_t)strlen(*string) + 1 };
    code_blob(codec, &blob);
    if (codec->output)
        return;
    const bool terminated = blob.size && blob.bytes[blob.size - 1] == 0;
    codec->damaged |= blob.size && !terminated;
    *string = terminated ? (const char *)blob.bytes : "";
}

static void code_record(struct codec *codec, item_coder *code_item, void *item)
{
    uint32_t length = 0;
    code_word(codec, &length);
    if (codec->output) {
        const uint32_t start = codec->output->count;
        code_item(codec, item);
        length = codec->output->count - start;
        memcpy(codec->output->items + start - 4, &length, 4);
        return;
    }
    const uint8_t *bytes = take(codec, length);
    if (!bytes || length == 0 || length % 4 != 0) {
        codec->damaged = true;
        return;
    }
    struct codec inner = { .arena = codec->arena, .next = bytes, .end = bytes + length };
    code_item(&inner, item);
    codec->damaged |= inner.damaged;
}

void *code_records(struct codec *codec, void *items, uint32_t *count, size_t size, item_coder *code_item)
{
    code_word(codec, count);
    if (!codec->output) {
        if (*count > (size_t)(codec->end - codec->next) / 8) {
            codec->damaged = true;
            *count = 0;
        }
        items = arena_zeroed(codec->arena, *count, size);
    }
    for (uint32_t i = 0; i < *count && !codec->damaged; i++)
        code_record(codec, code_item, (char *)items + i * size);
    return items;
}

void code_words_of(struct codec *codec, void *words, size_t bytes)
{
    for (uint8_t *place = words; place < (uint8_t *)words + bytes; place += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, place, sizeof word);
        code_word(codec, &word);
        memcpy(place, &word, sizeof word);
    }
}

void code_float(struct codec *codec, float *real)
{
    code_words_of(codec, real, sizeof *real);
}

void *code_optional(struct codec *codec, void *item, size_t size, item_coder *code_item)
{
    uint32_t count = item != NULL;
    item = code_records(codec, item, &count, size, code_item);
    codec->damaged |= count > 1;
    return count ? item : NULL;
}
