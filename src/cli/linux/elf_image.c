#include "cli/linux/elf_image.h"

#include <sys/mman.h>
#include <sys/stat.h>

enum { MOST_VERSIONS = 4096 };

void *elf_image_at_offset(const struct elf_image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset ? image->bytes + offset : NULL;
}

void *elf_image_at_address(const struct elf_image *image, uint64_t address, uint64_t size)
{
    for (unsigned i = 0; i < image->header->e_phnum; i++) {
        const elf_segment *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return elf_image_at_offset(image, address - segment->p_vaddr + segment->p_offset, size);
    }
    return NULL;
}

uint64_t elf_image_value(const struct elf_image *image, int tag)
{
    for (size_t i = 0; i < image->dynamic_count; i++)
        if (image->dynamic[i].d_tag == tag)
            return image->dynamic[i].d_un.d_val;
    return 0;
}

const char *elf_image_string(const struct elf_image *image, uint64_t offset)
{
    bool is_whole = offset < image->strings_size &&
                    memchr(image->strings + offset, 0, image->strings_size - (size_t)offset);
    return is_whole ? image->strings + offset : "";
}

static bool find_tables(struct elf_image *image, const elf_segment *dynamic)
{
    image->header = (elf_header *)image->bytes;
    image->segments = elf_image_at_offset(image, image->header->e_phoff,
                                          (uint64_t)image->header->e_phnum * sizeof(elf_segment));
    image->dynamic = elf_image_at_offset(image, dynamic->p_offset, dynamic->p_filesz);
    if (!image->segments || !image->dynamic)
        return false;
    while (image->dynamic_count < dynamic->p_filesz / sizeof(elf_dynamic) &&
           image->dynamic[image->dynamic_count].d_tag != DT_NULL)
        image->dynamic_count++;
    image->strings_size = (size_t)elf_image_value(image, DT_STRSZ);
    image->strings = elf_image_at_address(image, elf_image_value(image, DT_STRTAB), image->strings_size);
    return image->strings && image->strings_size;
}

bool elf_image_open(struct elf_image *image, const char *path)
{
    struct elf_file elf;
    struct os_library_file verdict;
    struct stat status;
    elf_segment dynamic;
    void *bytes = MAP_FAILED;
    if (!elf_open(&elf, path, &verdict))
        return false;
    if (elf_find_segment(&elf, PT_DYNAMIC, &dynamic) && fstat(elf.descriptor, &status) == 0)
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, elf.descriptor, 0);
    elf_close(&elf);
    if (bytes == MAP_FAILED)
        return false;
    *image = (struct elf_image){.bytes = bytes, .size = (size_t)status.st_size};
    if (find_tables(image, &dynamic))
        return true;
    elf_image_close(image);
    return false;
}

void elf_image_close(struct elf_image *image)
{
    munmap(image->bytes, image->size);
}

static void add_version(const struct elf_image *image, struct list *versions, struct elf_version version)
{
    version.name = elf_image_string(image, *version.name_field);
    version.library = version.library_field ? elf_image_string(image, *version.library_field) : NULL;
    list_append(versions, memcpy(allocate(sizeof version), &version, sizeof version));
}

/* The first definition only repeats the file's name, and is left out. */
static void add_definitions(const struct elf_image *image, struct list *versions)
{
    ElfW(Verdef) * entry;
    for (uint64_t at = elf_image_value(image, DT_VERDEF);
         at && versions->count < MOST_VERSIONS && (entry = elf_image_at_address(image, at, sizeof *entry));
         at = entry->vd_next ? at + entry->vd_next : 0) {
        ElfW(Verdaux) *name = elf_image_at_address(image, at + entry->vd_aux, sizeof *name);
        if (name && !(entry->vd_flags & VER_FLG_BASE))
            add_version(image, versions,
                        (struct elf_version){.name_field = &name->vda_name, .hash_field = &entry->vd_hash});
    }
}

static void add_needs(const struct elf_image *image, struct list *versions)
{
    ElfW(Verneed) * library;
    ElfW(Vernaux) * need;
    for (uint64_t at = elf_image_value(image, DT_VERNEED);
         at && (library = elf_image_at_address(image, at, sizeof *library));
         at = library->vn_next ? at + library->vn_next : 0)
        for (uint64_t inner = at + library->vn_aux; inner && versions->count < MOST_VERSIONS &&
                                                    (need = elf_image_at_address(image, inner, sizeof *need));
             inner = need->vna_next ? inner + need->vna_next : 0)
            add_version(image, versions,
                        (struct elf_version){.name_field = &need->vna_name,
                                             .hash_field = &need->vna_hash,
                                             .library_field = &library->vn_file});
}

struct list elf_image_versions(const struct elf_image *image)
{
    struct list versions = {.capacity = 0};
    add_definitions(image, &versions);
    add_needs(image, &versions);
    return versions;
}
