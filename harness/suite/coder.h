/* The forms that a suite's records are made of. Each call either writes its field or reads it, so one description of
 * a record serves both ways. Everything is made of little-endian words. */
#ifndef HARNESS_SUITE_CODER_H
#define HARNESS_SUITE_CODER_H

#include "harness/suite/codec.h"

struct codec {
    struct arena *arena;
    byte_list *output;         /* NULL when reading */
    const uint8_t *next, *end; /* the rest of the record that is being read */
    bool damaged;
};

void code_word(struct codec *codec, uint32_t *word);
void code_switch(struct codec *codec, bool *on);
void code_float(struct codec *codec, float *real);
void code_real(struct codec *codec, double *real);
void code_blob(struct codec *codec, struct test_blob *blob);

/* A struct that is nothing but words, such as the registers of a job. */
void code_words_of(struct codec *codec, void *words, size_t bytes);

/* A value below `choice_count`. */
uint32_t code_choice(struct codec *codec, uint32_t choice, uint32_t choice_count);
#define CODE_CHOICE(codec, field, choice_count)                                                                        \
    ((field) = (__typeof__(field))code_choice((codec), (field), (choice_count)))

typedef void item_coder(struct codec *codec, void *item);

/* The item is a `const char *`. */
item_coder code_string;

/* A record starts with its length, and a field that lies beyond that length reads as zero. So a later version may add
 * fields at the end of any record, and still read today's files. */
void *code_records(struct codec *codec, void *items, uint32_t *count, size_t size, item_coder *code_item);

#define CODE_LIST(codec, list, code_item)                                                                              \
    ((list)->items = code_records((codec), (void *)(list)->items, &(list)->count, sizeof *(list)->items, (code_item)), \
     (list)->capacity = (list)->count)

/* A record that may be missing, as a list of at most one. Gives the item, or NULL. */
void *code_optional(struct codec *codec, void *item, size_t size, item_coder *code_item);

#endif
