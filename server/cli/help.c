#include "server/cli/options.h"

#include <ctype.h>
#include <string.h>

enum {
    HELP_COLUMN = 30,
    LINE_WIDTH = 100,
};

void print_program_help(FILE *out)
{
    fputs("Orrery, a deterministic game server for worlds of planets.\n\n"
          "Usage: orrery COMMAND [OPTION]...\n\nCommands:\n",
          out);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(out, "  %-10s%c%s\n", (*command)->name, toupper((*command)->summary[0]),
                (*command)->summary + 1);
    fputs("\n`orrery COMMAND --help` lists a command's options. `orrery --version` names this build.\n\n"
          "Exit status: 0 done or identical; 1 different, or an expectation failed; 2 bad usage, a bad file\n"
          "or an I/O failure; 3 not verified: the log's physics revision is not installed, or `diff` was\n"
          "given two revisions.\n",
          out);
}

// From `column`, word by word, keeping to the right of HELP_COLUMN.
static void print_wrapped(FILE *out, int column, const char *text)
{
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " ");
        if (first ? column > HELP_COLUMN - 2 : column + 1 + length > LINE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

static void print_option(FILE *out, const cli_option *option)
{
    char choices[256] = "", text[1024];
    if (option->choices)
        list_words(option->choices, choices, sizeof choices);
    const char *fallback = option->fallback;
    snprintf(text, sizeof text, "%s%s%s%s%s%s", option->help, choices[0] ? ": " : "", choices,
             fallback ? " (default " : "", fallback ? fallback : "", fallback ? ")" : "");
    text[0] = (char)toupper((unsigned char)text[0]);
    int column = fprintf(out, "  --%s%s%s", option->name, option->value ? " " : "",
                         option->value ? option->value : "");
    print_wrapped(out, column, text);
}

static void print_group(FILE *out, const option_list *list, size_t first)
{
    const char *heading = list->headings[first];
    for (size_t i = 0; i < first; i++)
        if (strcmp(list->headings[i], heading) == 0)
            return;
    fprintf(out, "\n%s:\n", heading[0] ? heading : "Options");
    for (size_t i = first; i < list->count; i++)
        if (strcmp(list->headings[i], heading) == 0)
            print_option(out, &list->items[i]);
}

void print_command_help(FILE *out, const cli_command *command)
{
    option_list list;
    list_options(command, &list);
    const char *operands = command->operands ? command->operands : "";
    fprintf(out, "Usage: orrery %s%s%s%s\n\n%c%s.\n", command->name, operands[0] ? " " : "", operands,
            list.count ? " [OPTION]..." : "", toupper(command->summary[0]), command->summary + 1);
    for (size_t i = 0; i < list.count; i++)
        print_group(out, &list, i);
    if (command->from_environment)
        fputs("\nEach option is also read from the environment: ORRERY_SOME_NAME stands for --some-name.\n",
              out);
    size_t length = command->details ? strlen(command->details) : 0;
    if (length)
        fprintf(out, "\n%s%s", command->details, command->details[length - 1] == '\n' ? "" : "\n");
}
