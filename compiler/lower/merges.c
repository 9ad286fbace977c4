/* Merges what the active lanes have made with what the others had.
 *
 * A merge is a SELECT on the mask. In nested constructs most are needless, because an inner one has already left the
 * inactive lanes alone:
 *
 *     if (a) { if (b) x = 1; }         inner = (a & b) ? 1 : x
 *                                      outer = a ? inner : x       which is `inner` again
 *
 * So `kept` says, for a lowered value, which earlier one it equals in every lane that was inactive where it was made.
 * If that chain leads from the new value back to the old one, the merge is left out. */
#include "compiler/lower/walk.h"

static ir_value kept_by(const struct lower_walk *walk, ir_value value)
{
    return value < walk->kept.count ? walk->kept.items[value] : IR_NONE;
}

void lower_note_kept(struct lower_walk *walk, ir_value value, ir_value old)
{
    while (walk->kept.count <= value)
        LIST_PUSH(walk->lowering.scratch, &walk->kept, IR_NONE);
    walk->kept.items[value] = old;
}

ir_value lower_origin(const struct lower_walk *walk, ir_value value, ir_value first, ir_value wanted)
{
    while (value != wanted && value >= first && kept_by(walk, value))
        value = kept_by(walk, value);
    return value;
}

ir_value lower_merge(struct lower_walk *walk, ir_value value, ir_value old, ir_value first)
{
    if (lower_origin(walk, value, first, old) == old)
        return value;
    const ir_value fresh = walk_next_value(walk);
    const ir_value merged = ir_emit(&walk->lowering.builder, IR_SELECT, walk->lowering.mask, value, old);
    if (merged >= fresh && merged > old)
        lower_note_kept(walk, merged, old);
    return merged;
}
