/* look_up PROGRAM: asks dbghelp about each line of the input. An address gives "FUNCTION<tab>FILE<tab>LINE", and a name
 * gives the address of the variable that has it. What dbghelp does not know is left empty. */
#include <stdio.h>
#include <windows.h>

#include <dbghelp.h>

enum {
    TAG_VARIABLE = 7
};

static BOOL CALLBACK note_variable(SYMBOL_INFO *symbol, ULONG bytes, void *address)
{
    if (symbol->Tag == TAG_VARIABLE && bytes == sizeof(DWORD64))
        *(DWORD64 *)address = symbol->Address;
    return TRUE;
}

int wmain(int count, wchar_t **arguments)
{
    HANDLE session = GetCurrentProcess();
    SymSetOptions(SYMOPT_LOAD_LINES | SYMOPT_EXACT_SYMBOLS);
    if (count != 2 || !SymInitialize(session, NULL, FALSE))
        return 1;
    DWORD64 base = SymLoadModuleExW(session, NULL, arguments[1], NULL, 0, 0, NULL, 0);

    static union {
        SYMBOL_INFO info;
        char room[sizeof(SYMBOL_INFO) + MAX_SYM_NAME];
    } symbol = {.info = {.SizeOfStruct = sizeof(SYMBOL_INFO), .MaxNameLen = MAX_SYM_NAME}};
    for (char question[MAX_SYM_NAME]; scanf("%1999s", question) == 1;) {
        if (question[0] != '0') {
            DWORD64 variable = 0;
            SymEnumSymbols(session, base, question, note_variable, &variable);
            printf("%llu\n", variable);
            continue;
        }
        DWORD64 address = strtoull(question, NULL, 16);
        DWORD displacement;
        IMAGEHLP_LINE64 line = {.SizeOfStruct = sizeof line};
        printf("%s\t", SymFromAddr(session, address, NULL, &symbol.info) ? symbol.info.Name : "");
        if (SymGetLineFromAddr64(session, address, &displacement, &line))
            printf("%s\t%lu", line.FileName, line.LineNumber);
        printf("\n");
    }
    return !base;
}
