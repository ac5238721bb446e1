#include "cli/linux/elf_stub.h"

#include "cli/linux/files.h"
#include "os/linux/elf_file.h"

/* The linker's name for the ELF header of the file that this code is in. */
extern const elf_header __ehdr_start __attribute__((visibility("hidden"))); // NOLINT

enum { PAGE = 64 * 1024, NAME_ROOM = 64 };

/* Declares `name`, the least that dynamic linkers accept, with the types of one word size. The file is one
 * segment at address 0. Its hash table has one empty bucket, and its stack is marked as not executable. The
 * last three dynamic entries are free. */
#define EMPTY_LIBRARY(name, Ehdr, Phdr, Dyn, Sym)                             \
    struct layout {                                                           \
        Ehdr header;                                                          \
        Phdr segments[3];                                                     \
        Dyn dynamic[8];                                                       \
        Sym no_symbol;                                                        \
        uint32_t hash[8];                                                     \
        char strings[3][NAME_ROOM];                                           \
    } name = {.header = {.e_type = ET_DYN,                                    \
                         .e_version = EV_CURRENT,                             \
                         .e_phoff = offsetof(struct layout, segments),        \
                         .e_ehsize = sizeof(Ehdr),                            \
                         .e_phentsize = sizeof(Phdr),                         \
                         .e_phnum = 3},                                       \
              .segments = {{.p_type = PT_LOAD,                                \
                            .p_flags = PF_R | PF_W,                           \
                            .p_filesz = sizeof name,                          \
                            .p_memsz = sizeof name,                           \
                            .p_align = PAGE},                                 \
                           {.p_type = PT_DYNAMIC,                             \
                            .p_flags = PF_R | PF_W,                           \
                            .p_offset = offsetof(struct layout, dynamic),     \
                            .p_vaddr = offsetof(struct layout, dynamic),      \
                            .p_filesz = sizeof name.dynamic,                  \
                            .p_memsz = sizeof name.dynamic},                  \
                           {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W}}, \
              .dynamic = {{DT_HASH, {offsetof(struct layout, hash)}},         \
                          {DT_SYMTAB, {offsetof(struct layout, no_symbol)}},  \
                          {DT_SYMENT, {sizeof(Sym)}},                         \
                          {DT_STRTAB, {offsetof(struct layout, strings)}},    \
                          {DT_STRSZ, {sizeof name.strings}}},                 \
              .hash = {1, 1}};                                                \
    memcpy(name.header.e_ident, __ehdr_start.e_ident, EI_OSABI)

int write_alias_library(const char *path, const char *soname, const char *needed)
{
    EMPTY_LIBRARY(library, elf_header, elf_segment, elf_dynamic, elf_symbol);
    library.header.e_machine = __ehdr_start.e_machine;
    library.header.e_flags = __ehdr_start.e_flags;
    snprintf(library.strings[1], NAME_ROOM, "%s", soname);
    snprintf(library.strings[2], NAME_ROOM, "%s", needed);
    library.dynamic[5] = (elf_dynamic){DT_SONAME, {NAME_ROOM}};
    library.dynamic[6] = (elf_dynamic){DT_NEEDED, {2 * NAME_ROOM}};
    return create_file(path, &library, sizeof library, 0644);
}

int write_empty_i386_library(const char *path)
{
    EMPTY_LIBRARY(library, Elf32_Ehdr, Elf32_Phdr, Elf32_Dyn, Elf32_Sym);
    library.header.e_ident[EI_CLASS] = ELFCLASS32;
    library.header.e_machine = EM_386;
    return create_file(path, &library, sizeof library, 0644);
}
