/* Prints who is allowed access to a file, a line each: "user" for the user of this process, and otherwise a SID. */
#include <stdio.h>
#include <windows.h>

#include <aclapi.h>
#include <sddl.h>

int wmain(int argument_count, wchar_t **arguments)
{
    TOKEN_USER user[16];
    HANDLE token;
    DWORD length;
    ACL *list;
    PSECURITY_DESCRIPTOR descriptor;
    if (argument_count != 2 || !OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) ||
        !GetTokenInformation(token, TokenUser, user, sizeof user, &length) ||
        GetNamedSecurityInfoW(arguments[1], SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL, &list, NULL,
                              &descriptor) != ERROR_SUCCESS)
        return 1;

    void *item;
    for (DWORD index = 0; GetAce(list, index, &item); index++) {
        ACCESS_ALLOWED_ACE *entry = item;
        char *name;
        if (entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && ConvertSidToStringSidA(&entry->SidStart, &name))
            puts(EqualSid(&entry->SidStart, user->User.Sid) ? "user" : name);
    }
    return 0;
}
