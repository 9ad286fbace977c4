/* The forms of the spill report and the profile. The caller guards the text's arena. */
#ifndef HOST_TOOLS_SPILLS_RENDER_H
#define HOST_TOOLS_SPILLS_RENDER_H

#include "host_tools/spills/study.h"

/* The short form, of a study whose first trial compiled. */
void render_for_terminal(const struct study *study, struct text *text);

/* The profile in short, of a study whose first trial ran. */
void render_profile_for_terminal(const struct study *study, struct text *text);

/* One page that needs no other file. */
void render_page(const char *title, const struct study *studies, uint32_t count, struct text *text);

/* The part of the page that shows the pressure and the register map, as SVG. */
void render_chart(const struct study_trial *trial, struct text *text);

/* Adds a user's text to the page, as text. */
void render_escaped(struct text *text, const char *plain);

/* The class of the page's style sheet that gives a variable its colour. */
const char *render_colour(const struct study_trial *trial, uint32_t variable);

#endif
