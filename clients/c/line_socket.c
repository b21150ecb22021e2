#include "clients/c/line_socket.h"

#include "clients/c/orrery_client.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAST_READ_BYTES = 16384,
    LARGEST_IDLE_BYTES = 1 << 18, // a welcome can be far larger than anything after it
};

static bool reserve(line_buffer *buffer, size_t more)
{
    if (buffer->capacity - buffer->end >= more)
        return true;
    if (buffer->start) {
        memmove(buffer->bytes, buffer->bytes + buffer->start, buffer->end - buffer->start);
        buffer->end -= buffer->start;
        buffer->start = 0;
    }
    if (buffer->capacity - buffer->end >= more)
        return true;
    size_t capacity = 2 * buffer->end + more;
    char *bytes = realloc(buffer->bytes, capacity);
    if (bytes) {
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    return bytes;
}

static void consume(line_buffer *buffer, size_t size)
{
    buffer->start += size;
    if (buffer->start == buffer->end)
        buffer->start = buffer->end = 0;
}

static void close_descriptor(line_socket *link)
{
    if (link->descriptor >= 0)
        close(link->descriptor);
    link->descriptor = -1;
}

// `failure` is the errno of the last attempt.
static void try_next_address(line_socket *link, int failure)
{
    while (link->untried) {
        const struct addrinfo *address = link->untried;
        link->untried = address->ai_next;
        close_descriptor(link);
        int descriptor = link->descriptor = socket(address->ai_family, SOCK_STREAM, 0);
        if (descriptor >= 0 && fcntl(descriptor, F_SETFL, O_NONBLOCK) == 0 &&
            fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 &&
            setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
            (connect(descriptor, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS))
            return;
        failure = errno;
    }
    link->fault = strerror(failure);
}

void orr_line_connect(line_socket *link, const struct addrinfo *addresses, orr_tls *tls)
{
    orr_line_close(link);
    link->tls = tls;
    link->untried = addresses;
    link->connecting = true;
    try_next_address(link, EADDRNOTAVAIL);
}

void orr_line_close(line_socket *link)
{
    close_descriptor(link);
    free(link->input.bytes);
    free(link->output.bytes);
    free(link->early.bytes);
    orr_tls_close(link->tls);
    *link = (line_socket){.descriptor = -1};
}

static void check_connecting(line_socket *link)
{
    if (poll(&(struct pollfd){link->descriptor, POLLOUT, 0}, 1, 0) != 1)
        return;
    int failure = 0;
    getsockopt(link->descriptor, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    if (failure)
        try_next_address(link, failure);
    else
        link->connecting = false;
}

static void encrypt_output(line_socket *link)
{
    line_buffer *early = &link->early, *output = &link->output;
    size_t size = early->end - early->start;
    if (orr_tls_advance(link->tls) == ORR_TLS_OPEN && size > 0) {
        orr_tls_write(link->tls, (uint8_t *)early->bytes + early->start, (uint32_t)size);
        consume(early, size);
    }
    while (reserve(output, ORR_TLS_MAX_PACKET) &&
           (size = orr_tls_output(link->tls, (uint8_t *)output->bytes + output->end, ORR_TLS_MAX_PACKET)) > 0)
        output->end += size;
}

// A failed send is left for reading to find, after the server's last words.
static void flush(line_socket *link)
{
    line_buffer *output = &link->output;
    if (link->connecting && !link->fault)
        check_connecting(link);
    if (link->tls && !link->connecting)
        encrypt_output(link);
    if (link->connecting || output->end == 0)
        return;
    ssize_t sent =
        send(link->descriptor, output->bytes + output->start, output->end - output->start, MSG_NOSIGNAL);
    if (sent > 0)
        consume(output, (size_t)sent);
}

bool orr_line_is_full(const line_socket *link)
{
    return link->output.end - link->output.start + link->early.end >= ORR_CLIENT_MAX_UNSENT_BYTES;
}

bool orr_line_write(line_socket *link, const char *text, size_t length)
{
    line_buffer *output = link->tls ? &link->early : &link->output;
    if (!reserve(output, length + 1))
        return false;
    memcpy(output->bytes + output->end, text, length);
    output->end += length + 1;
    output->bytes[output->end - 1] = '\n';
    flush(link);
    return true;
}

static char *take_line(line_socket *link, size_t *size)
{
    line_buffer *input = &link->input;
    size_t held = input->end - input->start;
    if (held == link->searched)
        return NULL;
    char *line = input->bytes + input->start;
    char *newline = memchr(line + link->searched, '\n', held - link->searched);
    link->searched = newline ? 0 : held;
    if (!newline)
        return NULL;
    *newline = 0;
    *size = (size_t)(newline - line);
    consume(input, *size + 1);
    return line;
}

static size_t read_socket(line_socket *link, uint8_t *place, size_t capacity)
{
    ssize_t size = recv(link->descriptor, place, capacity, 0);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        link->fault = size == 0 ? "the server closed the connection" : strerror(errno);
    return size > 0 ? (size_t)size : 0;
}

static size_t read_tls(line_socket *link, uint8_t *place)
{
    int32_t size;
    size_t fed;
    while ((size = orr_tls_read(link->tls, place, LEAST_READ_BYTES)) == 0 &&
           (fed = read_socket(link, place, LEAST_READ_BYTES)) > 0)
        orr_tls_feed(link->tls, place, (uint32_t)fed);
    if (size < 0)
        link->fault = orr_tls_error(link->tls);
    flush(link); // the handshake may have moved on
    return size > 0 ? (size_t)size : 0;
}

// False if nothing came.
static bool receive(line_socket *link)
{
    line_buffer *input = &link->input;
    if (input->end == 0 && input->capacity > LARGEST_IDLE_BYTES) {
        free(input->bytes);
        *input = (line_buffer){0};
    }
    if (link->searched > ORR_CLIENT_MAX_MESSAGE_BYTES || !reserve(input, LEAST_READ_BYTES)) {
        link->fault = "a message is too large";
        return false;
    }
    uint8_t *place = (uint8_t *)input->bytes + input->end;
    size_t size = link->tls ? read_tls(link, place) : read_socket(link, place, input->capacity - input->end);
    input->end += size;
    return size > 0;
}

char *orr_line_read(line_socket *link, size_t *size)
{
    flush(link);
    char *line = take_line(link, size);
    while (!line && !link->fault && !link->connecting && receive(link))
        line = take_line(link, size);
    return line;
}

short orr_line_events(const line_socket *link)
{
    return link->connecting || link->output.end ? POLLIN | POLLOUT : POLLIN;
}
