# Files that a release wrote, in a folder named after its commit. They must run for ever, so never rewrite them.
file(GLOB files CONFIGURE_DEPENDS */*.suite */*.job)
add_test(NAME released_files COMMAND qpurig run --on host --fail-on-skip ${files})
set_tests_properties(released_files PROPERTIES LABELS cli)
