add_carried_library(witness_library witness.c)
