/* The suite that runs when the image is given no other. */
        .section .suite, "a"
        .balign 8
        .global built_in_suite, built_in_suite_end
built_in_suite:
        .incbin SUITE_FILE
built_in_suite_end:
