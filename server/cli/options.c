#include "server/cli/options.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_VALUE 9007199254740991.0
#define MAX_NAME_BYTES 96

typedef struct parser {
    const cli_command *command;
    option_list options;
    bool given[CLI_MAX_OPTIONS];
    parsed_arguments *result;
} parser;

static void add_options(option_list *list, const cli_option *table, size_t offset, const char *heading)
{
    for (; table && table->name; table++) {
        if (table->type == OPTION_GROUP) {
            add_options(list, table->group, offset + table->offset, table->name[0] ? table->name : heading);
            continue;
        }
        assert(list->count < CLI_MAX_OPTIONS);
        list->headings[list->count] = heading;
        list->items[list->count] = *table;
        list->items[list->count++].offset += offset;
    }
}

void list_options(const cli_command *command, option_list *list)
{
    list->count = 0;
    add_options(list, command->options, 0, "");
}

static bool set_flag(const char *source, const char *text, bool *flag)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on", NULL};
    for (int i = 0; words[i]; i++) {
        if (strcasecmp(words[i], text) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    return !cli_fail("%s must be true or false, not \"%s\"", source, text);
}

static double read_number(const cli_option *option, const char *text)
{
    static const char units[] = "KMGT";
    char *end;
    double number = strtod(text, &end);
    if (end == text || strpbrk(text, "xX"))
        return NAN;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (option->type == OPTION_BYTES && unit) {
        number = floor(ldexp(number, 10 * (int)(unit - units + 1)));
        end += strcasecmp(end + 1, "iB") == 0 ? 3 : strcasecmp(end + 1, "B") == 0 ? 2 : 1;
    }
    return *end || (option->type != OPTION_NUMBER && number != floor(number)) ? (double)NAN : number;
}

static bool set_number(const cli_option *option, const char *source, const char *text, void *member)
{
    const char *wanted = option->type == OPTION_NUMBER    ? "a number"
                         : option->type == OPTION_INTEGER ? "a whole number"
                                                          : "a size such as 64M,";
    double number = read_number(option, text), max = option->max != 0 ? option->max : LARGEST_VALUE;
    if (!(number >= option->min && number <= max)) {
        if (option->max == 0 && !(number > max))
            return !cli_fail("%s must be %s from %.16g up, not \"%s\"", source, wanted, option->min, text);
        return !cli_fail("%s must be %s from %.16g to %.16g, not \"%s\"", source, wanted, option->min, max,
                         text);
    }
    if (option->type == OPTION_NUMBER)
        *(double *)member = number;
    else
        *(int64_t *)member = (int64_t)number;
    return true;
}

static bool set_choice(const cli_option *option, const char *source, const char *text, int *choice)
{
    char list[256];
    *choice = find_word(option->choices, text);
    return *choice >= 0 || !cli_fail("%s must be %s, not \"%s\"", source,
                                     list_words(option->choices, list, sizeof list), text);
}

static bool add_text(const char *source, const char *text, option_texts *texts)
{
    if (texts->count == OPTION_MAX_TEXTS)
        return !cli_fail("%s takes at most %d values", source, OPTION_MAX_TEXTS);
    texts->items[texts->count++] = text;
    return true;
}

// `source` is the flag or variable that the text came from.
static bool set_option(parser *parse, const cli_option *option, const char *source, const char *text)
{
    void *member = (char *)parse->result->settings + option->offset;
    switch (option->type) {
    case OPTION_FLAG:
        return set_flag(source, text, member);
    case OPTION_TEXT:
        *(const char **)member = text;
        return true;
    case OPTION_TEXTS:
        return add_text(source, text, member);
    case OPTION_CHOICE:
        return set_choice(option, source, text, member);
    default:
        return set_number(option, source, text, member);
    }
}

static void set_absent(parser *parse, const cli_option *option)
{
    void *member = (char *)parse->result->settings + option->offset;
    if (option->type == OPTION_INTEGER || option->type == OPTION_BYTES)
        *(int64_t *)member = OPTION_ABSENT;
    else if (option->type == OPTION_NUMBER)
        *(double *)member = OPTION_ABSENT;
    else if (option->type == OPTION_CHOICE)
        *(int *)member = OPTION_ABSENT;
}

static bool set_from_list(parser *parse, const cli_option *option, const char *source, const char *list)
{
    char *rest = arena_text(&parse->result->memory, list);
    for (const char *item; (item = strtok_r(rest, ", ", &rest));)
        if (!set_option(parse, option, source, item))
            return false;
    return true;
}

// For an option that the command line left out. An empty variable counts as unset.
static bool set_default(parser *parse, const cli_option *option)
{
    char variable[MAX_NAME_BYTES];
    snprintf(variable, sizeof variable, "ORRERY_%s", option->name);
    for (char *letter = variable; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    const char *text = parse->command->from_environment ? getenv(variable) : NULL;
    text = text && *text ? text : option->fallback;
    if (!text) {
        set_absent(parse, option);
        return true;
    }
    if (option->type == OPTION_TEXTS)
        return set_from_list(parse, option, variable, text);
    return set_option(parse, option, variable, text);
}

static const cli_option *claim_option(parser *parse, const char *name)
{
    for (size_t i = 0; i < parse->options.count; i++) {
        if (strcmp(parse->options.items[i].name, name) == 0) {
            parse->given[i] = true;
            return &parse->options.items[i];
        }
    }
    return NULL;
}

static bool refuse_option(const parser *parse, const char *flag)
{
    suggestion guess = {.typed = flag + strspn(flag, "-")};
    suggestion_offer(&guess, "help");
    for (size_t i = 0; i < parse->options.count; i++)
        suggestion_offer(&guess, parse->options.items[i].name);
    const char *name = parse->command->name;
    if (guess.nearest)
        return !cli_fail("%s has no option %s; did you mean --%s?", name, flag, guess.nearest);
    return !cli_fail("%s has no option %s; see orrery %s --help", name, flag, name);
}

// Moves `arguments` on if the value is the next one.
static bool parse_option(parser *parse, char *const **arguments)
{
    const char *argument = **arguments, *equals = strchr(argument, '=');
    char flag[MAX_NAME_BYTES];
    snprintf(flag, sizeof flag, "%.*s", (int)strcspn(argument, "="), argument);
    const cli_option *option = flag[1] == '-' ? claim_option(parse, flag + 2) : NULL;
    if (!option) {
        option = strncmp(flag, "--no-", 5) == 0 && !equals ? claim_option(parse, flag + 5) : NULL;
        bool negated = option && option->type == OPTION_FLAG;
        return negated ? set_option(parse, option, flag, "false") : refuse_option(parse, flag);
    }
    if (equals || option->type == OPTION_FLAG)
        return set_option(parse, option, flag, equals ? equals + 1 : "true");
    const char *value = *++*arguments;
    if (!value || strncmp(value, "--", 2) == 0)
        return !cli_fail("%s needs a value: %s %s", flag, flag, option->value);
    return set_option(parse, option, flag, value);
}

static bool parse_words(parser *parse, char *const *arguments)
{
    const cli_command *command = parse->command;
    size_t count = 0;
    for (bool options_ended = false; *arguments; arguments++) {
        const char *word = *arguments;
        if (options_ended || word[0] != '-' || !word[1]) {
            if (count == command->max_operands || count == CLI_MAX_OPERANDS)
                return !cli_fail("unexpected \"%s\"; see orrery %s --help", word, command->name);
            parse->result->operands[count++] = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!parse_option(parse, &arguments)) {
            return false;
        }
    }
    return count >= command->min_operands ||
           !cli_fail("%s needs %s; see orrery %s --help", command->name, command->operands, command->name);
}

bool parse_arguments(const cli_command *command, char *const *arguments, parsed_arguments *parsed)
{
    *parsed = (parsed_arguments){0};
    parsed->settings = arena_allocate(&parsed->memory, 1, command->settings_size);
    parser parse = {.command = command, .result = parsed};
    list_options(command, &parse.options);
    if (!parse_words(&parse, arguments))
        return false;
    for (size_t i = 0; i < parse.options.count; i++)
        if (!parse.given[i] && !set_default(&parse, &parse.options.items[i]))
            return false;
    return true;
}
