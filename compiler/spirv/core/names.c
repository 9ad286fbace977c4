#include "compiler/spirv/core/names.h"

#include <stddef.h>

struct spirv_name {
    uint32_t number;
    const char *text;
};

static const struct spirv_name ops[] = {
#include <spirv/names/Op.inc>
    { 0, NULL },
};

static const struct spirv_name capabilities[] = {
#include <spirv/names/Capability.inc>
    { 0, NULL },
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
