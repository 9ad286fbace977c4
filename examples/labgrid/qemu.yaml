# A stand-in for a board. LG_IMAGE is the path of kernel8.img.
targets:
  main:
    drivers:
      QEMUDriver:
        qemu_bin: qemu
        machine: raspi3b  # every QEMU has it
        cpu: cortex-a53
        memory: 1G
        kernel: firmware
        boot_args: autorun=off
        extra_args: -nic none
tools:
  qemu: /usr/bin/qemu-system-aarch64
images:
  firmware: !template $LG_IMAGE
