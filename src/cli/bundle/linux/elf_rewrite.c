/* New names do not fit in the file's tables, and nothing in it can move. So the copy gets one more segment
 * at its end, with new program headers, a new dynamic section, and the old dynamic strings followed by the
 * new ones. Old offsets into the strings stay valid. */
#include "cli/bundle/linux/elf_rewrite.h"

#include "cli/linux/elf_image.h"
#include "cli/linux/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096, LARGEST_PAGE = 64 * 1024, MOST_NEW_ENTRIES = 4 };

struct rewrite {
    struct elf_image image;
    const struct elf_changes *changes;
    struct text new_strings;
    elf_section *sections; /* NULL if the file has no table of them */
    elf_dynamic *dynamic;
    size_t dynamic_count;
    bool needs_glue;
};

const char *private_name(const char *name, const char *tag)
{
    const char *ending = strstr(name, ".so");
    int length = (int)(ending ? (size_t)(ending - name) : strlen(name));
    return keep_format("%.*s-%s%s", length, name, tag, name + length);
}

static ElfW(Word) add_string(struct rewrite *rewrite, const char *string)
{
    size_t offset = rewrite->image.strings_size + rewrite->new_strings.length;
    text_add_bytes(&rewrite->new_strings, string, strlen(string) + 1);
    return (ElfW(Word))offset;
}

/* The hash function of the System V ABI. */
static ElfW(Word) version_hash(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (unsigned char)*name;
        hash = (hash ^ (hash >> 24 & 0xF0)) & 0x0FFFFFFF;
    }
    return hash;
}

/* The dynamic linker looks for a symbol in the program's libraries before a driver's own. Under a private
 * version, the driver's references cannot land in the program's copy of the C++ runtime or of LLVM. */
static void tag_versions(struct rewrite *rewrite)
{
    const struct elf_changes *changes = rewrite->changes;
    struct list versions = elf_image_versions(&rewrite->image);
    const struct elf_version *version;
    LIST_EACH (version, &versions) {
        if (version->library ? !has_string(changes->private_libraries, version->library) : !changes->soname)
            continue;
        const char *name = keep_format("%s-%s", version->name, changes->tag);
        *version->name_field = add_string(rewrite, name);
        *version->hash_field = version_hash(name);
        if (version->library)
            *version->library_field = add_string(rewrite, private_name(version->library, changes->tag));
    }
}

static void change_symbol(struct rewrite *rewrite, elf_symbol *symbol, ElfW(Half) * version)
{
    /* A unique symbol is shared by all libraries in the process that have its name, however they were
     * opened. Two C++ runtimes would then share some of their state and not the rest. */
    if (ELF32_ST_BIND(symbol->st_info) == STB_GNU_UNIQUE)
        symbol->st_info = (unsigned char)ELF32_ST_INFO(STB_WEAK, ELF32_ST_TYPE(symbol->st_info));
    const char *name = elf_image_string(&rewrite->image, symbol->st_name);
    if (!rewrite->changes->glue || symbol->st_shndx != SHN_UNDEF ||
        !has_word("getenv posix_spawn dlopen", name))
        return;
    symbol->st_name = add_string(rewrite, keep_format("clutch_glue_%s", name));
    if (version)
        *version = VER_NDX_GLOBAL;
    rewrite->needs_glue = true;
}

static void change_symbols(struct rewrite *rewrite)
{
    const struct elf_image *image = &rewrite->image;
    for (unsigned i = 0; rewrite->sections && i < image->header->e_shnum; i++) {
        const elf_section *table = &rewrite->sections[i];
        elf_symbol *symbols = elf_image_at_offset(image, table->sh_offset, table->sh_size);
        if (table->sh_type != SHT_DYNSYM || !symbols)
            continue;
        size_t count = table->sh_size / sizeof *symbols;
        uint64_t address = elf_image_value(image, DT_VERSYM);
        ElfW(Half) *versions =
            address ? elf_image_at_address(image, address, count * sizeof *versions) : NULL;
        for (size_t j = 1; j < count; j++)
            change_symbol(rewrite, &symbols[j], versions ? &versions[j] : NULL);
    }
}

static void add_entry(struct rewrite *rewrite, int tag, const char *string)
{
    rewrite->dynamic[rewrite->dynamic_count++] = (elf_dynamic){tag, {add_string(rewrite, string)}};
}

static void make_dynamic(struct rewrite *rewrite)
{
    const struct elf_image *image = &rewrite->image;
    const struct elf_changes *changes = rewrite->changes;
    rewrite->dynamic = allocate((image->dynamic_count + MOST_NEW_ENTRIES) * sizeof *rewrite->dynamic);
    if (rewrite->needs_glue)
        add_entry(rewrite, DT_NEEDED, changes->glue);
    if (changes->soname)
        add_entry(rewrite, DT_SONAME, changes->soname);
    add_entry(rewrite, DT_RPATH, changes->run_path); /* LD_LIBRARY_PATH would come before a RUNPATH */
    for (const elf_dynamic *entry = image->dynamic; entry < image->dynamic + image->dynamic_count; entry++) {
        const char *needed = entry->d_tag == DT_NEEDED ? elf_image_string(image, entry->d_un.d_val) : "";
        if (has_string(changes->private_libraries, needed))
            add_entry(rewrite, DT_NEEDED, private_name(needed, changes->tag));
        else if (entry->d_tag != DT_RPATH && entry->d_tag != DT_RUNPATH &&
                 !(entry->d_tag == DT_SONAME && changes->soname))
            rewrite->dynamic[rewrite->dynamic_count++] = *entry;
    }
    rewrite->dynamic_count++; /* the zeroed entry that ends the section */
}

static size_t whole_pages(size_t size)
{
    return (size + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE;
}

/* Where the new segment starts, in the file and in memory. */
static elf_segment place_new_segment(const struct elf_image *image)
{
    size_t end = 0, shift = 0;
    bool is_program = false;
    for (const elf_segment *old = image->segments; old < image->segments + image->header->e_phnum; old++) {
        is_program |= old->p_type == PT_INTERP;
        if (old->p_type == PT_LOAD && !end)
            shift = old->p_vaddr - old->p_offset;
        if (old->p_type == PT_LOAD && old->p_vaddr + old->p_memsz > end)
            end = old->p_vaddr + old->p_memsz;
    }
    /* Before Linux 5.18, the kernel takes a program's headers to be shifted in memory as its first segment
     * is. */
    size_t offset = whole_pages(is_program && end - shift > image->size ? end - shift : image->size);
    size_t address = is_program ? offset + shift : whole_pages(end);
    return (elf_segment){.p_type = PT_LOAD,
                         .p_flags = PF_R | PF_W,
                         .p_offset = offset,
                         .p_vaddr = address,
                         .p_paddr = address,
                         .p_align = shift % LARGEST_PAGE ? SMALLEST_PAGE : LARGEST_PAGE};
}

static void move_segment(elf_segment *segment, const elf_segment *into, size_t start, size_t size)
{
    segment->p_offset = into->p_offset + start;
    segment->p_vaddr = segment->p_paddr = into->p_vaddr + start;
    segment->p_filesz = segment->p_memsz = size;
}

static void move_section(elf_section *section, const elf_segment *into, size_t start, size_t size)
{
    section->sh_offset = into->p_offset + start;
    section->sh_addr = into->p_vaddr + start;
    section->sh_size = size;
}

/* Gives the new segment's content, and points the file's headers at it. */
static unsigned char *fill_new_segment(struct rewrite *rewrite, elf_segment *added)
{
    const struct elf_image *image = &rewrite->image;
    const unsigned count = image->header->e_phnum;
    const size_t headers_size = (count + 1) * sizeof(elf_segment),
                 dynamic_size = rewrite->dynamic_count * sizeof(elf_dynamic),
                 strings_start = headers_size + dynamic_size,
                 strings_size = image->strings_size + rewrite->new_strings.length;
    added->p_filesz = added->p_memsz = strings_start + strings_size;
    unsigned char *content = allocate(added->p_filesz);
    elf_segment *segments = memcpy(content, image->segments, count * sizeof *segments);
    segments[count] = *added;
    for (unsigned i = 0; i < count; i++) {
        if (segments[i].p_type == PT_PHDR)
            move_segment(&segments[i], added, 0, headers_size);
        else if (segments[i].p_type == PT_DYNAMIC)
            move_segment(&segments[i], added, headers_size, dynamic_size);
    }
    for (elf_dynamic *entry = rewrite->dynamic; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            entry->d_un.d_ptr = added->p_vaddr + strings_start;
        else if (entry->d_tag == DT_STRSZ)
            entry->d_un.d_val = strings_size;
    }
    memcpy(content + headers_size, rewrite->dynamic, dynamic_size);
    memcpy(content + strings_start, image->strings, image->strings_size);
    memcpy(content + strings_start + image->strings_size, rewrite->new_strings.data,
           rewrite->new_strings.length);
    for (unsigned i = 0; rewrite->sections && i < image->header->e_shnum; i++) {
        elf_section *section = &rewrite->sections[i];
        if (section->sh_type == SHT_DYNAMIC && section->sh_link < image->header->e_shnum) {
            move_section(section, added, headers_size, dynamic_size);
            move_section(&rewrite->sections[section->sh_link], added, strings_start, strings_size);
        }
    }
    image->header->e_phoff = added->p_offset;
    image->header->e_phnum++;
    return content;
}

static int write_copy(struct rewrite *rewrite, const char *to)
{
    elf_segment added = place_new_segment(&rewrite->image);
    const unsigned char *content = fill_new_segment(rewrite, &added);
    int error = create_file(to, rewrite->image.bytes, rewrite->image.size, 0755);
    int file = error ? -1 : open(to, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return error ? error : errno;
    error =
        lseek(file, (off_t)added.p_offset, SEEK_SET) < 0 ? errno : write_all(file, content, added.p_filesz);
    return close(file) != 0 && !error ? errno : error;
}

int elf_rewrite(const char *from, const char *to, const struct elf_changes *changes)
{
    struct rewrite rewrite = {.changes = changes};
    if (!elf_image_open(&rewrite.image, from))
        return ENOEXEC;
    const elf_header *header = rewrite.image.header;
    if (header->e_shoff)
        rewrite.sections = elf_image_at_offset(&rewrite.image, header->e_shoff,
                                               (uint64_t)header->e_shnum * sizeof(elf_section));
    text_init(&rewrite.new_strings);
    tag_versions(&rewrite);
    change_symbols(&rewrite);
    make_dynamic(&rewrite);
    int error = rewrite.new_strings.failed ? ENOMEM : write_copy(&rewrite, to);
    text_free(&rewrite.new_strings);
    elf_image_close(&rewrite.image);
    return error;
}
