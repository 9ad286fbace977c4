/* The sentences that the terminal report and the page share. Each is plain text in `arena`, and may hold a user's
 * names as they are. */
#ifndef HOST_TOOLS_SPILLS_WORDS_H
#define HOST_TOOLS_SPILLS_WORDS_H

#include "host_tools/spills/study.h"

const char *words_for_setting(const struct study_trial *trial, struct arena *arena);
const char *words_for_peak(const struct study *study, const struct study_trial *trial, struct arena *arena);
const char *words_for_traffic(const struct study *study, const struct study_trial *trial, struct arena *arena);

/* How the allocator picks what goes to memory. */
const char *words_for_policy(const struct study_trial *trial);

const char *words_for_variable(const struct report_variable *variable, struct arena *arena);
const char *words_for_reason(const struct report_variable *variable, struct arena *arena);
const char *words_for_array(const struct report_array *array, struct arena *arena);

/* What to change, a sentence to an item. */
string_list words_for_advice(const struct study_trial *trial, struct arena *arena);

#endif
