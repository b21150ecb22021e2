// The program's calendar runs ahead by the seconds in the file `clock`, in its working directory.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
time_t __real_time(time_t *result);
time_t __wrap_time(time_t *result);

time_t __wrap_time(time_t *result)
{
    char text[32] = "";
    FILE *file = fopen("clock", "r");
    time_t now = __real_time(NULL) + (file && fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : 0);
    if (file)
        fclose(file);
    if (result)
        *result = now;
    return now;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
