/* CRC-32, as in Ethernet and zlib. */
#ifndef HARNESS_SUITE_CHECKSUM_H
#define HARNESS_SUITE_CHECKSUM_H

#include "base/common.h"

/* Extends `checksum`, which starts as 0, over more bytes. */
uint32_t checksum_add(uint32_t checksum, const void *bytes, size_t count);

#endif
