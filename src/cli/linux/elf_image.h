/* A program or library for this machine, mapped so that it can be studied and changed. Changes stay in
 * memory. Every offset in the file is checked before it is followed. */
#ifndef CLUTCH_CLI_ELF_IMAGE_H
#define CLUTCH_CLI_ELF_IMAGE_H

#include "cli/common.h"
#include "os/linux/elf_file.h"

struct elf_image {
    unsigned char *bytes;
    size_t size;
    elf_header *header;
    elf_segment *segments;
    elf_dynamic *dynamic;
    size_t dynamic_count;
    const char *strings; /* of the dynamic section */
    size_t strings_size;
};

/* False if it is not a dynamically linked file for this machine. */
bool elf_image_open(struct elf_image *image, const char *path);
void elf_image_close(struct elf_image *image);

/* These give NULL unless all `size` bytes are in the file. */
void *elf_image_at_offset(const struct elf_image *image, uint64_t offset, uint64_t size);
void *elf_image_at_address(const struct elf_image *image, uint64_t address, uint64_t size);
/* The value of the first dynamic entry with this tag, or 0. */
uint64_t elf_image_value(const struct elf_image *image, int tag);
/* "" if the offset is outside the dynamic strings. */
const char *elf_image_string(const struct elf_image *image, uint64_t offset);

/* A symbol version, such as GLIBCXX_3.4.30, that the file defines or needs. The pointers are to its fields.
 */
struct elf_version {
    const char *name;
    const char *library; /* that it is needed from; NULL for a definition */
    ElfW(Word) * name_field, *hash_field, *library_field;
};
/* They last until the image is closed. */
struct list elf_image_versions(const struct elf_image *image);

#endif
