/* How long values live in a planned order.
 *
 * Lives are intervals of the order, which overstates the pressure in an IF with two arms a little. */
#ifndef COMPILER_SCHEDULE_LIVES_H
#define COMPILER_SCHEDULE_LIVES_H

#include "compiler/schedule/plan.h"

/* By value: the position after which it is dead, loops considered. */
const uint32_t *plan_last_uses(const struct plan *plan, struct arena *scratch);

/* Sets the plan's peak, and its pressures, for which it has room. */
void plan_measure_pressures(struct plan *plan, const uint32_t *last_use, struct arena *scratch);

#endif
