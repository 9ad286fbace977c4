/* The GPUs that we know. */
#ifndef QPU_VERSION_H
#define QPU_VERSION_H

enum qpu_version {
    QPU_V42 = 42, /* Pi 4 */
    QPU_V71 = 71, /* Pi 5 */
};

enum {
    QPU_LANES = 16,
    QPU_VERSIONS = 2,
};

/* The version's place in tables of QPU_VERSIONS rows. */
static inline unsigned qpu_version_index(enum qpu_version version)
{
    return version == QPU_V71;
}

#endif
