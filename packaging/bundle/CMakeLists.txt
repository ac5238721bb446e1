# The command carries the glue, so that any copy of the command can make a bundle.
add_carried_library(bundle_glue glue.c)
