/* The names of the images, for `file_of_product`. */
#ifndef HOST_TOOLS_LINK_IMAGES_H
#define HOST_TOOLS_LINK_IMAGES_H

#define IMAGE_PI4 "kernel8.img"
#define IMAGE_PI5 "kernel_2712.img"
#define IMAGE_VIRT "kernel_virt.img"

#endif
