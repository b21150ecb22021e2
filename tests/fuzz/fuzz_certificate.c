// One file as both the chain and the key.
#include "server/net/tls/certificate.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("certificate", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    json_error error = {0};
    certificate *loaded = certificate_load(path, path, time(NULL), &error);
    if (!loaded && !error.message[0])
        abort();
    certificate_release(loaded);
    close(fd);
    return 0;
}
