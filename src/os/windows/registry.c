/* Drivers and layers in the registry, as cl_khr_icd describes. */
#include "os/windows/wide.h"

#include <cfgmgr32.h>
#include <setupapi.h>
#include <stdlib.h>

enum { LONGEST_VALUE = 16384 };

struct visit {
    os_library_visitor visitor;
    const char *origin;
    void *context;
};

static void visit_library(const struct visit *visit, const wchar_t *library)
{
    struct text path;
    text_init(&path);
    text_add_wide(&path, library);
    if (path.length)
        visit->visitor(path.data, visit->origin, visit->context);
    text_free(&path);
}

static void visit_driver_names(const struct visit *visit, HKEY key)
{
    BOOL is_32_on_64 = FALSE;
    IsWow64Process(GetCurrentProcess(), &is_32_on_64);
    DWORD size = LONGEST_VALUE * sizeof(wchar_t);
    wchar_t *names =
        calloc(LONGEST_VALUE + 2, sizeof *names); /* a single string then also ends as a list does */
    if (names && RegGetValueW(key, NULL, is_32_on_64 ? L"OpenCLDriverNameWow" : L"OpenCLDriverName",
                              RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, NULL, names, &size) == ERROR_SUCCESS)
        for (const wchar_t *name = names; *name && (size_t)(name - names) < size / sizeof *names;
             name += wcslen(name) + 1)
            visit_library(visit, name);
    free(names);
}

/* Until then, the registry names a new driver, and the kernel runs the old one. */
static bool needs_restart(DEVINST device)
{
    ULONG status = 0, problem = 0;
    return CM_Get_DevNode_Status(&status, &problem, device, 0) == CR_SUCCESS &&
           (status & DN_NEED_RESTART || (status & DN_HAS_PROBLEM && problem == CM_PROB_NEED_RESTART));
}

/* A software component is a child of the adapter that it serves. */
static bool awaits_restart(DEVINST device)
{
    DEVINST parent;
    return needs_restart(device) ||
           (CM_Get_Parent(&parent, device, 0) == CR_SUCCESS && needs_restart(parent));
}

static void visit_devices(const struct visit *visit, const GUID *class)
{
    HDEVINFO devices = SetupDiGetClassDevsW(class, NULL, NULL, DIGCF_PRESENT);
    SP_DEVINFO_DATA device = {.cbSize = sizeof device};
    if (devices == INVALID_HANDLE_VALUE)
        return;
    for (DWORD i = 0; SetupDiEnumDeviceInfo(devices, i, &device); i++) {
        HKEY key = SetupDiOpenDevRegKey(devices, &device, DICS_FLAG_GLOBAL, 0, DIREG_DRV, KEY_QUERY_VALUE);
        if (key == INVALID_HANDLE_VALUE)
            continue;
        if (!awaits_restart(device.DevInst))
            visit_driver_names(visit, key);
        RegCloseKey(key);
    }
    SetupDiDestroyDeviceInfoList(devices);
}

/* Visits the names of the key's numbers that are at most `highest`, from the lowest number up. */
static void visit_numbered(const struct visit *visit, const wchar_t *path, DWORD highest)
{
    HKEY key;
    if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, path, 0, KEY_QUERY_VALUE, &key) != ERROR_SUCCESS)
        return;
    wchar_t *name = calloc(LONGEST_VALUE, sizeof *name);
    for (uint64_t wanted = 0, next; name && wanted <= highest; wanted = next) {
        next = UINT64_MAX;
        LSTATUS status = ERROR_SUCCESS;
        for (DWORD i = 0; status == ERROR_SUCCESS || status == ERROR_MORE_DATA; i++) {
            DWORD length = LONGEST_VALUE, type, number, size = sizeof number;
            status = RegEnumValueW(key, i, name, &length, NULL, &type, (BYTE *)&number, &size);
            if (status != ERROR_SUCCESS || type != REG_DWORD)
                continue;
            if (number == wanted)
                visit_library(visit, name);
            next = number > wanted && number < next ? number : next;
        }
    }
    free(name);
    RegCloseKey(key);
}

const char *os_own_opencl(void)
{
    return NULL;
}

void os_each_registered_driver(os_library_visitor visit, void *context)
{
    static const GUID display = {
        0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}};
    static const GUID component = {
        0x5c4c3332, 0x344d, 0x483c, {0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}};
    visit_devices(&(struct visit){visit, "a display adapter", context}, &display);
    visit_devices(&(struct visit){visit, "a software component", context}, &component);
    visit_numbered(&(struct visit){visit, "the registry", context}, L"SOFTWARE\\Khronos\\OpenCL\\Vendors", 0);
}

void os_each_registered_layer(os_library_visitor visit, void *context)
{
    visit_numbered(&(struct visit){visit, "the registry", context}, L"SOFTWARE\\Khronos\\OpenCL\\Layers",
                   MAXDWORD);
}
