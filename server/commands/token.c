#include "server/auth/access.h"
#include "server/cli/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <uv.h>

typedef struct token_settings {
    const char *room, *name, *subject, *audience, *secret_file;
    int role;
    int64_t lifetime;
    bool new_secret;
} token_settings;

static const cli_option options[] = {
    {"room", OPTION_TEXT, offsetof(token_settings, room), "NAME",
     "the room that it opens, or * for any; unless given, " DEFAULT_ROOM ", and any for an admin"},
    {"role", OPTION_CHOICE, offsetof(token_settings, role), "ROLE", "what its bearer may do", "player",
     .choices = token_role_names},
    {"name", OPTION_TEXT, offsetof(token_settings, name), "NAME", "the name that its bearer must play under"},
    {"subject", OPTION_TEXT, offsetof(token_settings, subject), "ID", "who its bearer is, for referees"},
    {"audience", OPTION_TEXT, offsetof(token_settings, audience), "NAME",
     "the servers that it is for: their --audience"},
    {"lifetime", OPTION_INTEGER, offsetof(token_settings, lifetime), "SECONDS", "until it expires", "3600", 1,
     1e9},
    {"secret-file", OPTION_TEXT, offsetof(token_settings, secret_file), "FILE",
     "sign with its first secret, in place of $ORRERY_SECRET"},
    {"new-secret", OPTION_FLAG, offsetof(token_settings, new_secret), NULL, "print a random secret instead"},
    {0},
};

static int print_new_secret(void)
{
    unsigned char bytes[SECRET_MIN_BYTES];
    if (uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL) != 0)
        return cli_fail("the system gave no random bytes");
    for (size_t i = 0; i < sizeof bytes; i++)
        printf("%02x", bytes[i]);
    putchar('\n');
    return STATUS_DONE;
}

static bool fill_claims(token_claims *claims, const token_settings *settings, wire_error *error)
{
    const char *name = settings->name ? settings->name : "", *room = settings->room;
    if (!room)
        room = settings->role == TOKEN_ADMIN ? TOKEN_ANY_ROOM : DEFAULT_ROOM;
    if (strcmp(room, TOKEN_ANY_ROOM) != 0 && !check_room_name(room, error))
        return false;
    const char *audience = settings->audience;
    if (audience && (!audience[0] || strlen(audience) > TOKEN_MAX_AUDIENCE_BYTES))
        return wire_fail(error, "bad_field", "an audience is 1 to %d bytes", TOKEN_MAX_AUDIENCE_BYTES);
    if (settings->subject && strlen(settings->subject) > WIRE_MAX_NAME_BYTES)
        return wire_fail(error, "bad_field", "a subject is up to %d bytes", WIRE_MAX_NAME_BYTES);
    *claims = (token_claims){.subject = settings->subject,
                             .role = settings->role,
                             .expires = (double)(time(NULL) + settings->lifetime)};
    snprintf(claims->room, sizeof claims->room, "%s", room);
    snprintf(claims->name, sizeof claims->name, "%s", name);
    make_printable(claims->name);
    return strcmp(claims->name, name) == 0 ||
           wire_fail(error, "bad_field", "a name is up to %d bytes of UTF-8, with no control characters",
                     WIRE_MAX_NAME_BYTES);
}

static int make_token(const void *parsed, const char *const *operands)
{
    (void)operands;
    const token_settings *settings = parsed;
    if (settings->new_secret)
        return print_new_secret();
    token_claims claims;
    wire_error refusal;
    if (!fill_claims(&claims, settings, &refusal))
        return cli_fail("%s", refusal.message);
    secrets keys;
    json_error error;
    if (!secrets_load(&keys, settings->secret_file ? settings->secret_file : getenv("ORRERY_SECRET_FILE"),
                      &error))
        return cli_fail("%s", error.message);
    if (keys.warning[0])
        cli_warn("%s", keys.warning);
    if (keys.count == 0)
        return cli_fail("no secret: give --secret-file or set ORRERY_SECRET; --new-secret makes one");

    json_writer out = {0};
    token_sign(&out, &keys, &claims, settings->audience);
    puts(json_text(&out));
    json_writer_free(&out);
    return STATUS_DONE;
}

const cli_command token_command = {
    .name = "token",
    .operands = "",
    .summary = "Print a token that lets its bearer join a room or use the admin routes",
    .details = "A token is a JWT signed with HS256, so a login service can make them with any JWT library.\n",
    .options = options,
    .settings_size = sizeof(token_settings),
    .run = make_token,
};
