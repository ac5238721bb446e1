# cmake -DLIBRARY=FILE -DOUTPUT=FILE -P Embed.cmake writes the library as a C array.
file(READ "${LIBRARY}" bytes HEX)
string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE "${OUTPUT}" "#include <stddef.h>\nconst unsigned char bundle_glue[] = {\n${bytes}};\n"
                       "const size_t bundle_glue_size = sizeof bundle_glue;\n")
