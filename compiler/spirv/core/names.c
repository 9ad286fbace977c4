#include "compiler/spirv/core/names.h"

#include <stddef.h>

struct spirv_name {
    uint32_t number;
    const char *text;
};

/* Each list has the names in the installed headers, then common ones that those may be too old for. */
static const struct spirv_name ops[] = {
#include <spirv/names/Op.inc>
    { 4417, "TypeUntypedPointerKHR" },     { 4418, "UntypedVariableKHR" },        { 4456, "TypeCooperativeMatrixKHR" },
    { 5110, "GroupNonUniformQuadAllKHR" }, { 5111, "GroupNonUniformQuadAnyKHR" }, { 0, NULL },
};

static const struct spirv_name capabilities[] = {
#include <spirv/names/Capability.inc>
    { 4473, "UntypedPointersKHR" },      { 5087, "QuadControlKHR" }, { 6022, "CooperativeMatrixKHR" },
    { 6024, "ReplicatedCompositesEXT" }, { 6029, "FloatControls2" }, { 0, NULL },
};

static const struct spirv_name built_ins[] = {
#include <spirv/names/BuiltIn.inc>
    { 0, NULL },
};

static const struct spirv_name execution_modes[] = {
#include <spirv/names/ExecutionMode.inc>
    { 0, NULL },
};

static const struct spirv_name storage_classes[] = {
#include <spirv/names/StorageClass.inc>
    { 0, NULL },
};

const char *spirv_name(enum spirv_name_kind kind, uint32_t number)
{
    static const struct spirv_name *const lists[] = {
        [NAME_OP] = ops,
        [NAME_CAPABILITY] = capabilities,
        [NAME_BUILT_IN] = built_ins,
        [NAME_EXECUTION_MODE] = execution_modes,
        [NAME_STORAGE_CLASS] = storage_classes,
    };
    const struct spirv_name *name = lists[kind];
    while (name->text && name->number != number)
        name++;
    return name->text;
}
