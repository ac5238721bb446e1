#include "os/linux/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The linker's name for the ELF header of the file that this code is in. */
extern const elf_header __ehdr_start __attribute__((visibility("hidden"))); // NOLINT

#ifndef EM_RISCV /* glibc 2.17, which conda builds against, is older than that processor. */
#define EM_RISCV 243
#endif

enum { MOST_SEGMENTS = 256, MOST_DYNAMIC_ENTRIES = 4096, BATCH = 64 };

/* Gives the number of bytes, which is less than `size` at the end of the file. */
static size_t read_some(struct elf_file *elf, uint64_t offset, void *out, size_t size)
{
    ssize_t count = pread(elf->descriptor, out, size, (off_t)offset);
    return count > 0 ? (size_t)count : 0;
}

bool elf_read(struct elf_file *elf, uint64_t offset, void *out, size_t size)
{
    return read_some(elf, offset, out, size) == size;
}

bool elf_read_string(struct elf_file *elf, uint64_t offset, char *out, size_t room)
{
    if (memchr(out, '\0', read_some(elf, offset, out, room)))
        return true;
    out[0] = '\0';
    return false;
}

/* False past the last. */
static bool read_segment(struct elf_file *elf, unsigned number, elf_segment *segment)
{
    return number < elf->header.e_phnum &&
           elf_read(elf, elf->header.e_phoff + (uint64_t)number * sizeof *segment, segment, sizeof *segment);
}

bool elf_find_segment(struct elf_file *elf, uint32_t type, elf_segment *found)
{
    for (unsigned i = 0; read_segment(elf, i, found); i++)
        if (found->p_type == type)
            return true;
    return false;
}

PRINTF_LIKE(3, 4)
static bool refuse(struct os_library_file *verdict, enum os_library_state state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->fault, sizeof verdict->fault, format, arguments);
    va_end(arguments);
    verdict->state = state;
    return false;
}

static const char *machine_name(unsigned machine)
{
    switch (machine) {
    case EM_386: return "i386";
    case EM_X86_64: return "x86-64";
    case EM_ARM: return "Arm";
    case EM_AARCH64: return "AArch64";
    case EM_PPC64: return "PowerPC";
    case EM_S390: return "s390";
    case EM_RISCV: return "RISC-V";
    default: return "another processor";
    }
}

static bool check_machine(const elf_header *header, struct os_library_file *verdict)
{
    const elf_header *own = &__ehdr_start;
    bool same_class = header->e_ident[EI_CLASS] == own->e_ident[EI_CLASS];
    if (same_class && header->e_ident[EI_DATA] == own->e_ident[EI_DATA] &&
        header->e_machine == own->e_machine)
        return true;
    return refuse(verdict, same_class ? OS_LIBRARY_OTHER_MACHINE : OS_LIBRARY_OTHER_WORD_SIZE,
                  "has the wrong architecture: it is built for %s (%s), and this program for %s (%s)",
                  machine_name(header->e_machine),
                  header->e_ident[EI_CLASS] == ELFCLASS32 ? "32-bit" : "64-bit", machine_name(own->e_machine),
                  sizeof(void *) == 4 ? "32-bit" : "64-bit");
}

/* dlopen maps what the headers promise, and dies of SIGBUS if the file is shorter. */
static bool check_length(struct elf_file *elf, struct os_library_file *verdict)
{
    struct stat status;
    elf_segment segment;
    uint64_t size = fstat(elf->descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
    for (unsigned i = 0; i < elf->header.e_phnum; i++)
        if (!read_segment(elf, i, &segment) ||
            (segment.p_type == PT_LOAD && segment.p_filesz &&
             (segment.p_filesz > size || segment.p_offset > size - segment.p_filesz)))
            return refuse(verdict, OS_LIBRARY_DAMAGED, "is truncated: it ends after %llu bytes",
                          (unsigned long long)size);
    return true;
}

static bool check(struct elf_file *elf, struct os_library_file *verdict)
{
    size_t length = read_some(elf, 0, &elf->header, sizeof elf->header);
    if (length < SELFMAG || memcmp(elf->header.e_ident, ELFMAG, SELFMAG) != 0)
        return refuse(verdict, OS_LIBRARY_DAMAGED, "is not a shared library (invalid ELF header)");
    if (length < sizeof elf->header)
        return refuse(verdict, OS_LIBRARY_DAMAGED, "is truncated: it ends inside its ELF header");
    return check_machine(&elf->header, verdict) &&
           ((elf->header.e_phentsize == sizeof(elf_segment) && elf->header.e_phnum <= MOST_SEGMENTS) ||
            refuse(verdict, OS_LIBRARY_DAMAGED, "has no usable program headers"));
}

bool elf_open(struct elf_file *elf, const char *path, struct os_library_file *verdict)
{
    verdict->state = OS_LIBRARY_FINE;
    verdict->soname[0] = verdict->fault[0] = '\0';
    elf->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (elf->descriptor < 0) {
        refuse(verdict, errno == ENOENT || errno == ENOTDIR ? OS_LIBRARY_MISSING : OS_LIBRARY_UNREADABLE,
               "cannot be opened: %s", strerror(errno));
        return false;
    }
    if (check(elf, verdict))
        return true;
    elf_close(elf);
    return false;
}

void elf_close(struct elf_file *elf)
{
    close(elf->descriptor);
}

static bool string_at_address(struct elf_file *elf, uint64_t address, char *out, size_t room)
{
    elf_segment segment;
    for (unsigned i = 0; read_segment(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return elf_read_string(elf, address - segment.p_vaddr + segment.p_offset, out, room);
    return false;
}

bool elf_dynamic_value(struct elf_file *elf, int tag, unsigned which, uint64_t *value)
{
    elf_segment segment;
    elf_dynamic batch[BATCH];
    if (!elf_find_segment(elf, PT_DYNAMIC, &segment))
        return false;
    size_t count = segment.p_filesz / sizeof *batch;
    for (size_t i = 0; i < count && i < MOST_DYNAMIC_ENTRIES; i++) {
        size_t size = (count - i < BATCH ? count - i : BATCH) * sizeof *batch;
        if (i % BATCH == 0 && !elf_read(elf, segment.p_offset + i * sizeof *batch, batch, size))
            return false;
        const elf_dynamic *entry = &batch[i % BATCH];
        if (entry->d_tag == DT_NULL)
            return false;
        if (entry->d_tag == tag && which-- == 0) {
            *value = entry->d_un.d_val;
            return true;
        }
    }
    return false;
}

bool elf_dynamic_string(struct elf_file *elf, int tag, unsigned which, char *out, size_t room)
{
    uint64_t strings, offset;
    return elf_dynamic_value(elf, tag, which, &offset) && elf_dynamic_value(elf, DT_STRTAB, 0, &strings) &&
           string_at_address(elf, strings + offset, out, room);
}

static bool read_section(struct elf_file *elf, unsigned number, elf_section *section)
{
    return number < elf->header.e_shnum &&
           elf_read(elf, elf->header.e_shoff + (uint64_t)number * sizeof *section, section, sizeof *section);
}

bool elf_each_symbol(struct elf_file *elf, uint32_t table_type, elf_symbol_visitor visit, void *context)
{
    elf_section table, names;
    elf_symbol batch[BATCH];
    for (unsigned number = 0; read_section(elf, number, &table); number++) {
        if (table.sh_type != table_type || !read_section(elf, table.sh_link, &names))
            continue;
        size_t count = table.sh_size / sizeof *batch;
        for (size_t i = 0; i < count; i++) {
            size_t size = (count - i < BATCH ? count - i : BATCH) * sizeof *batch;
            if (i % BATCH == 0 && !elf_read(elf, table.sh_offset + i * sizeof *batch, batch, size))
                return false;
            const elf_symbol *symbol = &batch[i % BATCH];
            if (visit(elf, symbol, names.sh_offset + symbol->st_name, context))
                return true;
        }
    }
    return false;
}

void os_library_inspect(const char *path, struct os_library_file *file)
{
    struct elf_file elf;
    if (!elf_open(&elf, path, file))
        return;
    uint64_t strings;
    elf_dynamic_string(&elf, DT_SONAME, 0, file->soname, sizeof file->soname);
    /* A download whose space was reserved and never filled has the full length, and only zeros there. */
    if (check_length(&elf, file) && !elf_dynamic_value(&elf, DT_STRTAB, 0, &strings))
        refuse(file, OS_LIBRARY_DAMAGED,
               "is not a shared library, or is damaged: its dynamic section is empty");
    elf_close(&elf);
}
