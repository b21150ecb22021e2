#include "server/routes/replies.h"

#include "server/hosting/worker.h"

#include <string.h>
#include <strings.h>

const char *bearer_token(const http_request *request)
{
    const char *header = http_header(request, "Authorization");
    return header && strncasecmp(header, "Bearer ", 7) == 0 ? header + 7 : NULL;
}

void reply_json(http_response *response, int status, json_writer *out)
{
    json_end_line(out);
    *response = (http_response){status, "application/json", NO_STORE, out->text, out->size, out->text};
}

void reply_error(http_response *response, int status, const wire_error *error)
{
    json_writer out = {0};
    json_begin_object(&out, NULL);
    json_string(&out, "code", error->code);
    json_string(&out, "message", error->message);
    json_end_object(&out);
    reply_json(response, status, &out);
    if (status == 401)
        response->headers = "WWW-Authenticate: Bearer\r\n";
}

bool is_method(const http_request *request, const char *method)
{
    return strcmp(request->method, method) == 0;
}

void refuse_method(http_response *response, const char *allow_header)
{
    http_reply_text(response, 405, "method not allowed\n");
    response->headers = allow_header;
}

void write_room(json_writer *out, hosted_room *host, bool for_admin)
{
    room_stats stats = worker_read_report(host).stats;
    json_begin_object(out, NULL);
    json_string(out, "name", host->name);
    json_string(out, "scenario", host->scenario_name);
    if (host->queue[0])
        json_string(out, "queue", host->queue);
    json_uint(out, "tick", stats.tick);
    json_uint(out, "players", stats.members[WIRE_PLAYER]);
    json_uint(out, "dropped", stats.dropped);
    json_uint(out, "max_players", host->max_players);
    json_uint(out, "spectators", stats.members[WIRE_SPECTATOR]);
    json_uint(out, "referees", stats.members[WIRE_REFEREE]);
    json_bool(out, "recording", stats.recording);
    if (for_admin && host->log_path)
        json_string(out, "log", host->log_path);
    json_end_object(out);
}

void reply_room(http_response *response, int status, hosted_room *host, bool for_admin)
{
    json_writer out = {0};
    write_room(&out, host, for_admin);
    reply_json(response, status, &out);
}
