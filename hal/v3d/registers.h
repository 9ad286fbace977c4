/* Register offsets and bits that both V3D versions share (docs/hardware/v3d.md). chip.h has those that differ. */
#ifndef HAL_V3D_REGISTERS_H
#define HAL_V3D_REGISTERS_H

enum v3d_hub_register {
    HUB_AXICFG = 0x0000,
    HUB_UIFCFG = 0x0004,
    HUB_IDENT0 = 0x0008,
    HUB_IDENT1 = 0x000c,
    HUB_IDENT2 = 0x0010,
    HUB_IDENT3 = 0x0014,
    HUB_MMUC_CONTROL = 0x1000,
    HUB_MMU_CTL = 0x1200,
    HUB_MMU_PT_PA_BASE = 0x1204,
    HUB_MMU_VIO_ID = 0x122c,
    HUB_MMU_ILLEGAL_ADDR = 0x1230,
    HUB_MMU_VIO_ADDR = 0x1234,
    HUB_MMU_DEBUG_INFO = 0x1238,
};

enum v3d_core_register {
    CORE_IDENT0 = 0x000,
    CORE_IDENT1 = 0x004,
    CORE_IDENT2 = 0x008,
    CORE_MISCCFG = 0x018,
    CORE_L2CACTL = 0x020,
    CORE_SLCACTL = 0x024,
    CORE_L2TCACTL = 0x030,
    CORE_L2TFLSTA = 0x034,
    CORE_L2TFLEND = 0x038,
    CORE_CT0CA = 0x110, /* CT0 runs bin lists, and CT1 render lists */
    CORE_CT1CA = 0x114,
    CORE_CT0RA = 0x118,
    CORE_CT1RA = 0x11c,
    CORE_BFC = 0x134,
    CORE_RFC = 0x138,
    CORE_CT0QTS = 0x15c,
    CORE_CT0QBA = 0x160,
    CORE_CT1QBA = 0x164,
    CORE_CT0QEA = 0x168,
    CORE_CT1QEA = 0x16c,
    CORE_CT0QMA = 0x170,
    CORE_CT0QMS = 0x174,
    CORE_BPCA = 0x300,
    CORE_BPCS = 0x304,
    CORE_BPOA = 0x308,
    CORE_BPOS = 0x30c,
    CORE_COUNTER_ENABLE = 0x650,
    CORE_COUNTER_CLEAR = 0x654,
    CORE_COUNTER_OVERFLOW = 0x658,
    CORE_COUNTER_SOURCES = 0x660, /* a byte for each counter */
    CORE_COUNTER_VALUES = 0x680,
    CORE_CSD_STATUS = 0x900,
    CORE_ERR_STAT = 0xf20,
};

/* At the same offsets in the hub and in the core. */
enum v3d_interrupt_register {
    V3D_INT_STS = 0x50,
    V3D_INT_SET = 0x54,
    V3D_INT_CLR = 0x58,
    V3D_INT_MSK_STS = 0x5c,
    V3D_INT_MSK_SET = 0x60,
    V3D_INT_MSK_CLR = 0x64,
};

enum v3d_power_register {
    ASB_SLAVE = 0x08,
    ASB_MASTER = 0x0c,
    ASB_IDENT = 0x20,
    SMS_REE_CS = 0x000,
    SMS_TEE_CS = 0x400,
    GMP_STATUS = 0, /* from the chip's `gmp` */
    GMP_CFG = 4,
};

#define V3D_COUNTER_SLOTS 32u

#define PM_PASSWORD 0x5a000000u
#define PM_VALUE_BITS 0x00ffffffu
#define GRAFX_OUT_OF_RESET 0x40u

#define ASB_IDENT_WORD 0x62726467u
#define ASB_REQUEST_STOP 0x1u
#define ASB_STOPPED 0x2u

#define SMS_CLEAR_POWER_OFF 0x20000000u
#define SMS_STATE 0xfu
#define SMS_REQUEST_RESET 0x4u
#define SMS_ISOLATING 0xau
#define SMS_RESETTING 0xbu

#define AXICFG_LONGEST_BURST 0xfu
#define L2C_CLEAR_AND_ENABLE 0x5u

#define HUB_IDENT0_WORD 0x42554856u
#define HUB_INT_MMU_INVALID 0x10u
#define HUB_INT_MMU_WRITE 0x20u
#define HUB_INT_MMU_FAULTS 0x38u

#define CORE_INT_RENDERED 0x1u      /* FRDONE */
#define CORE_INT_BINNED 0x2u        /* FLDONE */
#define CORE_INT_OUT_OF_MEMORY 0x4u /* OUTOMEM */
#define CT0QTS_ENABLE 0x2u

#define MMUC_ENABLE 0x1u
#define MMUC_FLUSH 0x2u
#define MMUC_FLUSHING 0x4u
#define MMU_ENABLE 0x1u
#define MMU_TLB_CLEAR 0x4u
#define MMU_TLB_CLEARING 0x80u
#define MMU_REPORT_FAULTS 0x060d0c00u /* check entries; interrupt and abort on all three faults */
#define MMU_STATUS_WRITE 0x00001000u
#define MMU_STATUS_INVALID 0x00100000u
#define MMU_STATUS_CAP 0x08000000u
#define MMU_ILLEGAL_ENABLE 0x80000000u
#define MMU_PAGE_SHIFT 12u
#define MMU_PAGES 0x100000u
#define MMU_ENTRY_PAGE 0x00ffffffu
#define MMU_ENTRY_VALID 0x10000000u
#define MMU_ENTRY_WRITEABLE 0x20000000u

#define SLICES_INSTRUCTIONS 0x0000000fu
#define SLICES_UNIFORMS 0x00000f00u
#define SLICES_TMU 0x0f0f0000u
#define SLICES_ALL 0x0f0f0f0fu

#define L2T_BUSY 0x001u /* written, it starts the operation */
#define L2T_MODE 0x006u
#define L2T_MODE_FLUSH 0x000u /* write back and drop */
#define L2T_MODE_DROP 0x002u
#define L2T_MODE_CLEAN 0x004u /* write back and keep */
#define L2T_DRAIN_COMBINER 0x100u

#define GMP_STOP_REQUEST 0x2u
#define GMP_BUSY 0x7f7f0008u

#define CSD_QUEUED 0x1u
#define CSD_CURRENT 0x2u
#define CSD_COMPLETED_SHIFT 4u

#define CFG3_HIGHEST_SUPERGROUP_SHIFT 20u
#define CFG3_HIGHEST_SUPERGROUP 0x03f00000u
#define CFG5_FOUR_THREADS 0x1u
#define CFG5_SINGLE_SEGMENT 0x2u
#define CFG5_PROPAGATE_NANS 0x4u
#define CFG5_FLAGS 0x7u

#endif
