/* Webs: values that phis, ties and copies connect and that are never live together. The members of a web can share
 * one register, and do share one spill slot. */
#ifndef RA_WEBS_H
#define RA_WEBS_H

#include "ra/analysis.h"

struct ra_webs {
    uint32_t *web; /* by value: the member that names its web, which is the value itself if it is alone */
    uint32_t
        *family; /* by value: the web whose register it should take, as its member or on the way to one; or RA_NONE */
    uint32_t *next; /* by value: the next member of its web, or RA_NONE; the one that names it comes first */
};

enum ra_web_kind {
    WEBS_OF_PHIS,      /* a tie or a copy joins only values that phis connect to others */
    WEBS_OF_VARIABLES, /* every tie and copy joins; a rematerialisable value stays alone */
};

struct ra_webs ra_find_webs(const struct ra_analysis *analysis, enum ra_web_kind kind);

#endif
