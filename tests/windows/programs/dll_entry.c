/* Runs the OCaml program that is linked into this DLL. */
#include <caml/callback.h>

__declspec(dllexport) intnat run(void)
{
    static char_os *arguments[] = {L"program", NULL};
    caml_startup(arguments);
    caml_shutdown();
    return 0;
}
