# The C library to build against. conda-forge's own configuration gives the same.
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
