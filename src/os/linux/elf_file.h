/* Reads ELF files without mapping them, so that no content can crash the reader. */
#ifndef CLUTCH_OS_ELF_FILE_H
#define CLUTCH_OS_ELF_FILE_H

#include "os/os.h"

#include <link.h>

typedef ElfW(Ehdr) elf_header;
typedef ElfW(Phdr) elf_segment;
typedef ElfW(Shdr) elf_section;
typedef ElfW(Dyn) elf_dynamic;
typedef ElfW(Sym) elf_symbol;

struct elf_file {
    int descriptor;
    elf_header header;
};

/* Opens a program or library for this machine; otherwise says why not, and needs no closing. */
bool elf_open(struct elf_file *elf, const char *path, struct os_library_file *verdict);
void elf_close(struct elf_file *elf);

bool elf_read(struct elf_file *elf, uint64_t offset, void *out, size_t size);
bool elf_read_string(struct elf_file *elf, uint64_t offset, char *out, size_t room);
bool elf_find_segment(struct elf_file *elf, uint32_t type, elf_segment *segment);
/* The dynamic section's entry number `which` among those with this tag, as a number or as a string. */
bool elf_dynamic_value(struct elf_file *elf, int tag, unsigned which, uint64_t *value);
bool elf_dynamic_string(struct elf_file *elf, int tag, unsigned which, char *out, size_t room);

/* Visits the symbols of SHT_SYMTAB or SHT_DYNSYM until `visit` returns true, and returns that.
 * `name` is the file offset of the symbol's name. */
typedef bool (*elf_symbol_visitor)(struct elf_file *elf, const elf_symbol *symbol, uint64_t name,
                                   void *context);
bool elf_each_symbol(struct elf_file *elf, uint32_t table_type, elf_symbol_visitor visit, void *context);

#endif
