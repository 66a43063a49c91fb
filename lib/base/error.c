#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

hf_error hf_out_of_memory = {HF_ERROR_MEMORY, "out of memory"};

/* The message is `format` filled in, then ": " and `cause` if there is one. It lies behind the error itself. */
static hf_error *HF_PRINTF(3, 0) error_format(hf_error_kind kind, const char *cause, const char *format, va_list values)
{
    va_list measured;
    va_copy(measured, values);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0)
        return &hf_out_of_memory;

    size_t tail_size = cause ? (size_t)snprintf(NULL, 0, ": %s", cause) + 1 : 1;
    hf_error *error = hf_allocate(1, sizeof *error + (size_t)length + tail_size);
    if (!error)
        return &hf_out_of_memory;

    char *message = (char *)(error + 1);
    vsnprintf(message, (size_t)length + 1, format, values);
    if (cause)
        snprintf(message + length, tail_size, ": %s", cause);
    error->kind = kind;
    error->message = message;
    return error;
}

hf_error *hf_error_create(hf_error_kind kind, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    hf_error *error = error_format(kind, NULL, format, values);
    va_end(values);
    return error;
}

void hf_error_destroy(hf_error *error)
{
    if (error != &hf_out_of_memory)
        hf_free(error);
}

hf_error *hf_error_prefix(hf_error *error, const char *format, ...)
{
    if (!error)
        return NULL;

    va_list values;
    va_start(values, format);
    hf_error *prefixed = error_format(error->kind, error->message, format, values);
    va_end(values);
    hf_error_destroy(error);
    return prefixed;
}
