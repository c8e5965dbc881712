#include "cli/command.h"

#include <getopt.h>
#include <glib.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "config/number.h"

static void string_list_add(StringList *words, const char *word)
{
    words->items = g_renew(const char *, words->items, words->count + 1);
    words->items[words->count++] = word;
}

static bool set_integer(const Option *option, const char *value, Error *error)
{
    int64_t number;
    if (!number_parse_integer(value, (int)option->min, (int)option->max, &number, error))
        return error_prefix(error, "--%s", option->name);
    *option->integer = (int)number;
    return true;
}

static bool set_real(const Option *option, const char *value, Error *error)
{
    return number_parse_real(value, option->min, option->max, option->real, error) ||
           error_prefix(error, "--%s", option->name);
}

static bool set_choice(const Option *option, const char *value, Error *error)
{
    for (int i = 0; option->choices[i]; i++) {
        if (strcmp(option->choices[i], value) == 0) {
            *option->choice = i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv(" or ", (char **)option->choices);
    return error_set(error, "--%s must be %s, not '%s'", option->name, choices, value);
}

bool option_set(const Option *option, const char *value, Error *error)
{
    if (option->flag) {
        *option->flag = true;
        return true;
    }
    if (!*value)
        return error_set(error, "--%s needs a value", option->name);
    if (option->integer)
        return set_integer(option, value, error);
    if (option->real)
        return set_real(option, value, error);
    if (option->choice)
        return set_choice(option, value, error);
    if (option->list)
        string_list_add(option->list, value);
    else
        *option->text = value;
    return true;
}

/* What getopt_long returns, apart from letters. */
enum {
    CODE_OPERAND = 1,
    CODE_HELP = 'h',
    CODE_NO_VALUE = ':',
    CODE_FIRST_LONG = UCHAR_MAX + 1, /* plus the index of an option that has no letter */
};

/* A command's options in getopt_long's terms, and what has been read so far. */
typedef struct {
    const Command *command;
    int option_count;
    GString *letters;
    struct option *names;
    StringList operands;
    bool wants_help;
} Parser;

static int option_code(const Parser *parser, int index)
{
    char letter = parser->command->options[index].letter;
    return letter ? letter : CODE_FIRST_LONG + index;
}

static const Option *find_option(const Parser *parser, int code)
{
    for (int i = 0; i < parser->option_count; i++)
        if (option_code(parser, i) == code)
            return &parser->command->options[i];
    return NULL;
}

static Parser parser_start(const Command *command)
{
    /* "-" delivers operands in place, so that a list can take those that follow it. ":" keeps
     * getopt quiet, and tells a missing value from an unknown option. */
    Parser parser = {.command = command, .letters = g_string_new("-:h")};
    while (command->options && command->options[parser.option_count].name)
        parser.option_count++;

    parser.names = g_new0(struct option, parser.option_count + 2);
    for (int i = 0; i < parser.option_count; i++) {
        const Option *option = &command->options[i];
        int argument = option->flag ? no_argument : required_argument;
        parser.names[i] = (struct option){option->name, argument, NULL, option_code(&parser, i)};
        if (option->letter)
            g_string_append_printf(parser.letters, "%c%s", option->letter, option->flag ? "" : ":");
    }
    parser.names[parser.option_count] = (struct option){"help", no_argument, NULL, CODE_HELP};
    return parser;
}

static void parser_clear(Parser *parser)
{
    for (int i = 0; i < parser->option_count; i++)
        if (parser->command->options[i].list)
            g_free(parser->command->options[i].list->items);
    g_free(parser->operands.items);
    g_string_free(parser->letters, TRUE);
    g_free(parser->names);
}

static bool refuse_option(const Parser *parser, int code, const char *word, Error *error)
{
    const Option *option = find_option(parser, optopt);
    if (!option)
        return error_set(error, "unknown option '%s'", word);
    return error_set(error, "--%s %s", option->name,
                     code == CODE_NO_VALUE ? "needs a value" : "takes no value");
}

/* Adds it to the list that it follows, if any. */
static bool add_word(Parser *parser, StringList *list, const char *word, Error *error)
{
    if (!*word)
        return error_set(error, "an argument is empty");
    if (!list && parser->operands.count == parser->command->max_operands)
        return error_set(error, "unexpected argument '%s'", word);
    string_list_add(list ? list : &parser->operands, word);
    return true;
}

static bool read_arguments(Parser *parser, int argc, char **argv, Error *error)
{
    StringList *list = NULL;
    while (!parser->wants_help) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, parser->letters->str, parser->names, NULL);
        if (code == -1)
            break;
        const Option *option = find_option(parser, code);
        if (option) {
            if (!option_set(option, optarg, error))
                return false;
            list = option->list;
        } else if (code == CODE_OPERAND) {
            if (!add_word(parser, list, optarg, error))
                return false;
        } else if (code == CODE_HELP) {
            parser->wants_help = true;
        } else {
            return refuse_option(parser, code, word, error);
        }
    }
    for (int i = optind; i < argc; i++) /* after "--" */
        if (!add_word(parser, NULL, argv[i], error))
            return false;
    return true;
}

static bool is_missing(const Option *option)
{
    return option->required && (option->list ? option->list->count == 0 : !*option->text);
}

static bool check_complete(const Parser *parser, Error *error)
{
    const Command *command = parser->command;
    if (parser->operands.count < command->min_operands)
        return error_set(error, "%s needs %s", command->name, command->operands);
    for (int i = 0; i < parser->option_count; i++)
        if (is_missing(&command->options[i]))
            return error_set(error, "%s needs --%s", command->name, command->options[i].name);
    return true;
}

Status command_run(const Command *command, const char *help, int argc, char **argv, Error *error)
{
    Parser parser = parser_start(command);

    Status status = STATUS_USAGE;
    bool understood = read_arguments(&parser, argc, argv, error);
    if (parser.wants_help) {
        fputs(help, stdout);
        status = STATUS_DONE;
    } else if (understood && check_complete(&parser, error)) {
        status = command->run(parser.operands, error);
    }
    parser_clear(&parser);

    if (status == STATUS_USAGE) {
        Error cause = *error;
        error_set(error, "%s; see 'egret %s --help'", cause.message, command->name);
    }
    return status;
}

bool command_check_span(int first, int last, Error *error)
{
    if (last && last < first)
        return error_set(error, "--last %d comes before --first %d", last, first);
    return true;
}

const char *const SCAN_NAMES[] = {[SCAN_AUTO] = "auto", [SCAN_FULL] = "full", NULL};
const char SCAN_HELP[] = "skip what has not changed in a video, or look everywhere";

const char TEACHER_HELP[] =
    "an ONNX detector to ask, or none (default $EGRET_TEACHER, or else the shipped one)";

bool command_load_teacher(const char *option, Network **teacher, Error *error)
{
    Error why;
    g_autofree char *path = network_choose(option, &why);
    if (*why.message)
        fprintf(stderr, "egret: running on the cascade alone: %s\n", why.message);
    *teacher = path ? network_load(path, TEACHER_DEFAULT_DEVICE, error) : NULL;
    return *teacher || !path;
}
