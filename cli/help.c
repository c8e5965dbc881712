#include "cli/help.h"

#include <string.h>

enum { PAGE_WIDTH = 80, COMMAND_COLUMN = 10, OPTION_COLUMN = 28, GAP = 2 };

const char HELP_SUMMARY[] = "Detect and track people on a CPU, and learn each camera";

/* Continues a line that has reached `indent`, and starts each further line there. */
static void append_wrapped(GString *help, const char *text, int indent)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    int column = indent;
    for (char **word = words; *word; word++) {
        int length = (int)strlen(*word);
        if (word != words && column + 1 + length > PAGE_WIDTH) {
            g_string_append_printf(help, "\n%*s", indent, "");
            column = indent;
        } else if (word != words) {
            g_string_append_c(help, ' ');
            column++;
        }
        g_string_append(help, *word);
        column += length;
    }
    g_string_append_c(help, '\n');
}

static void append_entry(GString *help, const char *term, const char *meaning, int column)
{
    g_string_append_printf(help, "%*s%-*s", GAP, "", column - GAP, term);
    append_wrapped(help, meaning, column);
}

static void append_example(GString *help, const Example *example)
{
    g_string_append_printf(help, "  # %s\n  %s\n", example->purpose, example->line);
}

char *help_overview(const Command *const *commands)
{
    GString *help = g_string_new(NULL);
    g_string_printf(help, "Usage: egret COMMAND [OPTIONS]\n%s.\n\nCommands:\n", HELP_SUMMARY);
    for (const Command *const *command = commands; *command; command++)
        append_entry(help, (*command)->name, (*command)->summary, COMMAND_COLUMN);
    g_string_append(help, "\nExamples:\n"
                          "  egret serve rtsp://camera.local/stream\n"
                          "  egret detect porch.mp4 --annotate seen.mp4\n"
                          "\n'egret COMMAND --help' gives a command's options and examples,\n"
                          "and 'egret --version' the version.\n");
    return g_string_free(help, FALSE);
}

char *help_arguments(const Command *command)
{
    GString *arguments = g_string_new(NULL);
    bool has_optional = false;
    for (const Option *option = command->options; option && option->name; option++) {
        if (option->required)
            g_string_append_printf(arguments, " --%s %s%s", option->name, option->placeholder,
                                   option->list ? "..." : "");
        has_optional |= !option->required;
    }
    if (has_optional)
        g_string_append(arguments, " [OPTIONS]");
    if (command->operands)
        g_string_append_printf(arguments, " %s", command->operands);
    return g_string_free(arguments, FALSE);
}

char *help_for_command(const Command *command)
{
    g_autofree char *arguments = help_arguments(command);
    GString *help = g_string_new(NULL);
    g_string_printf(help, "Usage: egret %s%s\n%s.\n\n", command->name, arguments, command->summary);
    append_wrapped(help, command->details, 0);

    if (command->options)
        g_string_append(help, "\nOptions:\n");
    for (const Option *option = command->options; option && option->name; option++) {
        g_autofree char *form = option_form(option), *meaning = option_meaning(option);
        append_entry(help, form, meaning, OPTION_COLUMN);
    }
    g_string_append(help, "\nExamples:\n");
    for (const Example *example = command->examples; example->line; example++)
        append_example(help, example);
    return g_string_free(help, FALSE);
}
