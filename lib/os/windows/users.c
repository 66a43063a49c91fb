#include "os/windows/users.h"

typedef struct {
    union {
        TOKEN_USER token;
        BYTE room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } identity;
    TOKEN_ELEVATION elevation;
} user;

static bool find_user(HANDLE process, user *user_out)
{
    HANDLE token;
    DWORD length;
    if (!OpenProcessToken(process, TOKEN_QUERY, &token))
        return false;
    bool is_found =
        GetTokenInformation(token, TokenUser, &user_out->identity, sizeof user_out->identity, &length) &&
        GetTokenInformation(token, TokenElevation, &user_out->elevation, sizeof user_out->elevation, &length);
    CloseHandle(token);
    return is_found;
}

bool hf_private_access_init(hf_private_access *access)
{
    user own;
    ACL *list = &access->admitted.list;
    return find_user(GetCurrentProcess(), &own) && InitializeAcl(list, sizeof access->admitted, ACL_REVISION) &&
           AddAccessAllowedAce(list, ACL_REVISION, FILE_ALL_ACCESS, own.identity.token.User.Sid) &&
           InitializeSecurityDescriptor(&access->descriptor, SECURITY_DESCRIPTOR_REVISION) &&
           SetSecurityDescriptorDacl(&access->descriptor, TRUE, list, FALSE) &&
           SetSecurityDescriptorControl(&access->descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
}

bool hf_process_is_of_own_user(DWORD pid, bool needs_own_rights)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    if (!process)
        return false;
    user own;
    user other;
    bool is_same = find_user(GetCurrentProcess(), &own) && find_user(process, &other) &&
                   EqualSid(own.identity.token.User.Sid, other.identity.token.User.Sid);
    CloseHandle(process);
    return is_same && (!needs_own_rights || other.elevation.TokenIsElevated || !own.elevation.TokenIsElevated);
}
