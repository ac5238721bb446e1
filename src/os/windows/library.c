#include "base/span.h"
#include "os/lock.h"
#include "os/path.h"
#include "os/windows/wide.h"

#include <stdio.h>
#include <stdlib.h>

static HMODULE module_holding(const void *address, DWORD flags)
{
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address, &module);
    return module;
}

static const IMAGE_NT_HEADERS *headers_of(HMODULE module)
{
    return (const IMAGE_NT_HEADERS *)((const char *)module + ((const IMAGE_DOS_HEADER *)module)->e_lfanew);
}

static void refuse(struct os_library_file *file, enum os_library_state state, const char *fault)
{
    file->state = state;
    snprintf(file->fault, sizeof file->fault, "%s", fault);
}

static bool read_at(FILE *stream, long offset, void *out, size_t size)
{
    return fseek(stream, offset, SEEK_SET) == 0 && fread(out, size, 1, stream) == 1;
}

static bool is_on_arm64(void)
{
    typedef BOOL(WINAPI * question)(HANDLE, USHORT *, USHORT *);
    question ask = (question)(void *)GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "IsWow64Process2");
    USHORT emulated, native;
    return ask && ask(GetCurrentProcess(), &emulated, &native) && native == IMAGE_FILE_MACHINE_ARM64;
}

static void check_image(FILE *stream, struct os_library_file *file)
{
    const IMAGE_NT_HEADERS *own =
        headers_of(module_holding((const void *)check_image, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT));
    IMAGE_DOS_HEADER stub;
    IMAGE_NT_HEADERS headers;
    if (!read_at(stream, 0, &stub, sizeof stub) || stub.e_magic != IMAGE_DOS_SIGNATURE ||
        !read_at(stream, stub.e_lfanew, &headers, sizeof headers) ||
        headers.Signature != IMAGE_NT_SIGNATURE) {
        refuse(file, OS_LIBRARY_DAMAGED, "is not a DLL");
        return;
    }
    /* An Arm64X DLL calls itself Arm64, and also loads in x64 programs on that processor. Only trying tells.
     */
    bool may_be_hybrid = headers.FileHeader.Machine == IMAGE_FILE_MACHINE_ARM64 &&
                         own->FileHeader.Machine == IMAGE_FILE_MACHINE_AMD64 && is_on_arm64();
    if (headers.FileHeader.Machine != own->FileHeader.Machine && !may_be_hybrid) {
        refuse(file,
               headers.OptionalHeader.Magic == own->OptionalHeader.Magic ? OS_LIBRARY_OTHER_MACHINE
                                                                         : OS_LIBRARY_OTHER_WORD_SIZE,
               "has the wrong architecture: it is built for another processor than this program");
        return;
    }
    long at = stub.e_lfanew + (long)offsetof(IMAGE_NT_HEADERS, OptionalHeader) +
              headers.FileHeader.SizeOfOptionalHeader;
    for (unsigned i = 0; i < headers.FileHeader.NumberOfSections;
         i++, at += (long)sizeof(IMAGE_SECTION_HEADER)) {
        IMAGE_SECTION_HEADER section;
        char last;
        if (!read_at(stream, at, &section, sizeof section) ||
            (section.SizeOfRawData &&
             !read_at(stream, (long)(section.PointerToRawData + section.SizeOfRawData - 1), &last, 1)))
            refuse(file, OS_LIBRARY_DAMAGED, "is truncated");
    }
}

void os_library_inspect(const char *path, struct os_library_file *file)
{
    *file = (struct os_library_file){.state = OS_LIBRARY_FINE};
    enum os_file_kind kind = os_file_kind(path);
    wchar_t *wide = kind == OS_REGULAR ? wide_path_from(path) : NULL;
    FILE *stream = wide ? _wfopen(wide, L"rbN") : NULL;
    if (stream) {
        check_image(stream, file);
        fclose(stream);
    } else {
        refuse(file, kind == OS_MISSING ? OS_LIBRARY_MISSING : OS_LIBRARY_UNREADABLE, "cannot be opened");
    }
    free(wide);
}

/* Maps a DLL without running it or loading what it needs. The handle's low bits are flags. */
static HMODULE map_inert(const wchar_t *name)
{
    return name
               ? LoadLibraryExW(name, NULL, LOAD_LIBRARY_AS_IMAGE_RESOURCE | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
               : NULL;
}

/* The search for a bare name leaves out the working folder and PATH. */
enum os_search_result os_library_locate(const char *name, struct text *path)
{
    wchar_t *wide = wide_from(name);
    HMODULE found = map_inert(wide);
    if (found)
        FreeLibrary(found);
    free(wide);
    (void)path;
    return found ? OS_SEARCH_UNSURE : OS_SEARCH_NOTHING;
}

static bool can_be_found(const char *name, const char *needed_by)
{
    struct text beside;
    text_init(&beside);
    text_format(&beside, "%.*s%s", (int)(path_leaf(needed_by) - needed_by), needed_by, name);
    bool is_found = os_file_kind(beside.data) == OS_REGULAR || starts_with(name, "api-ms-") ||
                    os_library_locate(name, &beside) != OS_SEARCH_NOTHING;
    text_free(&beside);
    return is_found;
}

/* Windows says only that some module was not found. */
static void name_missing_imports(const char *path, struct text *message)
{
    wchar_t *wide = wide_path_from(path);
    HMODULE handle = map_inert(wide);
    free(wide);
    if (!handle)
        return;
    const char *base = (const char *)((uintptr_t)handle & ~(uintptr_t)3);
    DWORD at =
        headers_of((HMODULE)base)->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (const IMAGE_IMPORT_DESCRIPTOR *import = (const void *)(base + at); at && import->Name; import++)
        if (!can_be_found(base + import->Name, path))
            text_format(message,
                        "it needs %s, which is not beside it, beside the program or in the system's folder: ",
                        base + import->Name);
    FreeLibrary(handle);
}

static void explain_failure(const char *path, DWORD error, struct text *message)
{
    wchar_t words[256] = L"";
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, error, 0, words, COUNT_OF(words), NULL);
    text_format(message, "%s: ", path);
    if (error == ERROR_MOD_NOT_FOUND)
        name_missing_imports(path, message);
    text_add_wide(message, words);
    text_format(message, "(error %lu)", error);
}

/* Neither the working folder nor PATH is searched, for the library or for what it needs. */
void *os_library_open(const char *path, struct text *message)
{
    wchar_t *wide = path_is_bare(path) ? wide_from(path) : wide_path_from(path);
    DWORD mode, flags = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS |
                        (path_is_bare(path) ? 0 : LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* or a dialog would wait for a click */
    HMODULE library = wide ? LoadLibraryExW(wide, NULL, flags) : NULL;
    if (!library)
        explain_failure(path, wide ? GetLastError() : ERROR_NOT_ENOUGH_MEMORY, message);
    SetThreadErrorMode(mode, NULL);
    free(wide);
    return library;
}

void *os_library_symbol(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

/* Imports name their DLL, so nothing is interposed, and equal names do not clash. */
void *os_global_symbol(const char *name)
{
    (void)name;
    return NULL;
}

static bool add_module_path(HMODULE module, struct text *path)
{
    enum { LONGEST_PATH = 32768 };
    wchar_t *wide = calloc(LONGEST_PATH, sizeof *wide);
    if (wide && GetModuleFileNameW(module, wide, LONGEST_PATH))
        text_add_wide(path, wide);
    free(wide);
    return path->length > 0;
}

/* Callers borrow paths, so each distinct one is kept. */
static const char *lasting_path(HMODULE module)
{
    static struct lock lock;
    static struct known_path {
        struct known_path *next;
        char path[];
    } * known;
    struct text path;
    text_init(&path);
    add_module_path(module, &path);
    lock_take(&lock);
    struct known_path *entry = known;
    while (entry && strcmp(entry->path, path.data) != 0)
        entry = entry->next;
    if (!entry && (entry = malloc(sizeof *entry + path.length + 1))) {
        memcpy(entry->path, path.data, path.length + 1);
        entry->next = known;
        known = entry;
    }
    lock_release(&lock);
    text_free(&path);
    return entry ? entry->path : "";
}

/* Of the names that DLLs give themselves, only a loader's matters. */
static const char *soname_of(HMODULE module)
{
    DWORD exports =
        headers_of(module)->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress;
    const char *base = (const char *)module;
    const char *name = exports ? base + ((const IMAGE_EXPORT_DIRECTORY *)(base + exports))->Name : "";
    return _stricmp(name, "OpenCL.dll") == 0 ? name : "";
}

bool os_module_at(const void *address, struct os_module *module)
{
    HMODULE handle = address ? module_holding(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT) : NULL;
    if (!handle)
        return false;
    const IMAGE_NT_HEADERS *headers = headers_of(handle);
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
    uintptr_t base = (uintptr_t)handle;
    *module = (struct os_module){.path = lasting_path(handle), .soname = soname_of(handle), .base = base};
    for (unsigned i = 0; i < headers->FileHeader.NumberOfSections; i++, section++)
        if (section->Characteristics & IMAGE_SCN_MEM_EXECUTE &&
            module->segment_count < COUNT_OF(module->segments) - 1)
            module->segments[module->segment_count++] =
                (struct os_segment){base + section->VirtualAddress,
                                    base + section->VirtualAddress + section->Misc.VirtualSize, true};
    /* The first segment that holds an address decides, so this one stands for all that is not code. */
    module->segments[module->segment_count++] =
        (struct os_segment){base, base + headers->OptionalHeader.SizeOfImage, false};
    return true;
}

bool os_own_path(struct text *path)
{
    return add_module_path(
        module_holding((const void *)os_own_path, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT), path);
}

bool os_program_path(struct text *path)
{
    return !os_is_privileged() && add_module_path(NULL, path);
}

void os_stay_resident(void)
{
    module_holding((const void *)os_stay_resident, GET_MODULE_HANDLE_EX_FLAG_PIN);
}

/* Symbols are in separate files, which a debugger can find from the module and the offset. */
bool os_symbol_at(const void *address, struct text *name, size_t *offset)
{
    (void)address, (void)name;
    *offset = 0;
    return false;
}
