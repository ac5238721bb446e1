/* Whether a stranger could have put a file where it is, or could put another in its place. The file and
 * the folders above it are judged by their owners and their access lists. */
#include "os/path.h"
#include "os/windows/wide.h"

#include <aclapi.h>
#include <sddl.h>
#include <stdlib.h>

static const DWORD replacing_rights = DELETE | WRITE_DAC | WRITE_OWNER | GENERIC_ALL;

struct security {
    PSECURITY_DESCRIPTOR descriptor; /* holds the other two */
    PSID owner;
    PACL access;
};

static bool read_security(const wchar_t *path, struct security *security)
{
    return GetNamedSecurityInfoW(path, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                                 &security->owner, NULL, &security->access, NULL,
                                 &security->descriptor) == ERROR_SUCCESS;
}

static bool is_user(PSID account)
{
    union {
        TOKEN_USER user;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } own;
    HANDLE token;
    DWORD size;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool is_same = GetTokenInformation(token, TokenUser, &own, sizeof own, &size) &&
                   EqualSid(own.user.User.Sid, account);
    CloseHandle(token);
    return is_same;
}

static bool is_installer(PSID account)
{
    PSID installer = NULL;
    bool is_same = ConvertStringSidToSidW(L"S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464",
                                          &installer) &&
                   EqualSid(installer, account);
    LocalFree(installer);
    return is_same;
}

static bool is_trusted_owner(PSID owner, const struct security *anchor)
{
    return IsWellKnownSid(owner, WinBuiltinAdministratorsSid) || IsWellKnownSid(owner, WinLocalSystemSid) ||
           is_user(owner) || is_installer(owner) || (anchor->owner && EqualSid(owner, anchor->owner));
}

static bool is_everybody(PSID account)
{
    return IsWellKnownSid(account, WinWorldSid) || IsWellKnownSid(account, WinAuthenticatedUserSid) ||
           IsWellKnownSid(account, WinBuiltinUsersSid) || IsWellKnownSid(account, WinInteractiveSid);
}

/* Without a list, everybody may do everything. */
static bool everybody_may(const struct security *security, DWORD rights)
{
    ACCESS_ALLOWED_ACE *entry;
    for (DWORD i = 0; security->access && GetAce(security->access, i, (void **)&entry); i++)
        if (entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE &&
            !(entry->Header.AceFlags & INHERIT_ONLY_ACE) && entry->Mask & rights &&
            is_everybody(&entry->SidStart))
            return true;
    return !security->access;
}

/* Gives the fault, or NULL. What does not exist harms nobody, and some file systems have no owners. */
static const char *judge(const wchar_t *path, const struct security *anchor, bool is_anchor_open)
{
    struct security security = {0};
    if (!read_security(path, &security))
        return NULL;
    bool is_folder = GetFileAttributesW(path) & FILE_ATTRIBUTE_DIRECTORY;
    DWORD rights = replacing_rights | (is_folder ? FILE_DELETE_CHILD : FILE_WRITE_DATA | GENERIC_WRITE);
    const char *fault =
        security.owner && !is_trusted_owner(security.owner, anchor) ? "belongs to another user"
        : !is_anchor_open && everybody_may(&security, rights)       ? "can be written by other users"
                                                                    : NULL;
    LocalFree(security.descriptor);
    return fault;
}

static bool leads_to(const wchar_t *folder, const wchar_t *path)
{
    size_t length = wcslen(folder);
    return path && _wcsnicmp(folder, path, length) == 0 && (path[length] == L'\\' || !path[length]);
}

bool os_is_trusted(const char *path, const char *anchor, struct text *fault)
{
    wchar_t *rest = wide_path_from(path), *anchor_path = *anchor ? wide_path_from(anchor) : NULL;
    struct security security = {0};
    bool has_anchor =
        anchor_path && os_file_kind(anchor) == OS_REGULAR && read_security(anchor_path, &security);
    /* A folder made in C:\ is open to all users, and so is a loader in it. A refusal would protect nothing.
     */
    bool is_anchor_open = has_anchor && !os_is_privileged() && everybody_may(&security, FILE_WRITE_DATA);
    const char *found = rest ? NULL : "could not be judged";
    /* Whoever controls a folder above the anchor could replace the anchor itself. */
    for (wchar_t *slash; !found && !leads_to(rest, anchor_path) && (slash = wcsrchr(rest, L'\\'));) {
        found = judge(rest, &security, is_anchor_open);
        if (!found)
            *slash = L'\0';
    }
    if (found) {
        text_add_wide(fault, rest ? rest : L"it");
        text_format(fault, " %s", found);
    }
    LocalFree(security.descriptor);
    free(rest);
    free(anchor_path);
    return !found;
}
