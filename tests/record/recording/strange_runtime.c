/* Starts as an OCaml runtime does, with the symbols of no known version. */
#include <stdio.h>
#include <unistd.h>

char caml_start_program;
#ifdef WITHOUT_MEMPROF
char caml_try_run_on_all_domains;
#endif

long caml_executable_name(void)
{
    char path[4096];
    return readlink("/proc/self/exe", path, sizeof path);
}

int main(void)
{
    return caml_executable_name() > 0 && puts("ran") >= 0 ? 3 : 1;
}
