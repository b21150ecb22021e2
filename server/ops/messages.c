#include "server/ops/messages.h"

#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(1, 0) static void print_message(const char *format, va_list arguments)
{
    char text[4096];
    vsnprintf(text, sizeof text, format, arguments);
    make_printable(text);
    fprintf(stderr, "orrery: %s\n", text);
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

int cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    return STATUS_ERROR;
}
