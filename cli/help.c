#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "proto/version.h"

enum { PAGE_WIDTH = 80, COMMAND_COLUMN = 12, OPTION_COLUMN = 28, GAP = 2 };

static const char HELP_SUMMARY[] = "Detect and track people on a CPU, and learn each camera";

static bool in_range(const Option *option, double number)
{
    return number >= option->min && number <= option->max;
}

/* Such as "-o, --output FILE"; g_free it. */
static char *option_form(const Option *option)
{
    GString *form = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(form, "-%c, ", option->letter);
    g_string_append_printf(form, "--%s", option->name);
    if (option->choice) {
        g_autofree char *choices = g_strjoinv("|", (char **)option->choices);
        g_string_append_printf(form, " %s", choices);
    } else if (!option->flag) {
        g_string_append_printf(form, " %s%s", option->placeholder, option->list ? "..." : "");
    }
    return g_string_free(form, FALSE);
}

static void describe_default(const Option *option, GString *help)
{
    if (option->required)
        g_string_append(help, " (required)");
    else if (option->integer && in_range(option, *option->integer))
        g_string_append_printf(help, " (default %d)", *option->integer);
    else if (option->real && in_range(option, *option->real))
        g_string_append_printf(help, " (default %g)", *option->real);
    else if (option->choice)
        g_string_append_printf(help, " (default %s)", option->choices[*option->choice]);
    else if (option->text && *option->text)
        g_string_append_printf(help, " (default %s)", *option->text);
}

/* Its help and its default; g_free it. */
static char *option_meaning(const Option *option)
{
    GString *meaning = g_string_new(option->help);
    describe_default(option, meaning);
    return g_string_free(meaning, FALSE);
}

/* ---- --help ---- */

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

/* What follows the command's name, such as " --box X,Y,W,H [OPTIONS] INPUT"; g_free it. */
static char *help_arguments(const Command *command)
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
        g_string_append_printf(help, "  # %s\n  %s\n", example->purpose, example->line);
    return g_string_free(help, FALSE);
}

/* ---- The man page ---- */

#define REVISED "2027-01-01"

static const char DESCRIPTION[] =
    ".SH DESCRIPTION\n"
    ".B egret\n"
    "is an always-on camera daemon.\n"
    "It reads RTSP, MJPEG, V4L2 and video files, finds and tracks upright people,\n"
    "and teaches itself each camera.\n"
    "The other commands run the same detector on files, train it for other\n"
    "classes, and measure it.\n"
    ".PP\n"
    "Results go to standard output, and an error is one line on standard error.\n"
    "Long commands show their progress there if it is a terminal.\n"
    ".SH COMMANDS\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n"
    "0 when done, 1 on failure and 2 for wrong usage.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B EGRET_KERNELS\n"
    ".B avx2\nor\n.B plain\nforces slower kernels than the processor allows.\n"
    ".TP\n.B EGRET_STOP_SECONDS\n"
    "How long\n.B serve\nmay take to stop; 1.5 by default.\n"
    ".TP\n.B EGRET_TEACHER\n"
    "The teacher, or\n.BR none ,\nwhere no option or setting names one.\n"
    ".TP\n.B OMP_NUM_THREADS\n"
    "How many cores\n.B train\nuses; all by default.\n"
    ".TP\n.BR STATE_DIRECTORY \", \" XDG_STATE_HOME\n"
    "Where\n.B serve\nkeeps its storage folder, unless the configuration says.\n"
    ".SH FILES\n"
    ".TP\n.I /etc/egret/egret.conf\n"
    "The configuration of the system service.\n"
    ".TP\n.IR /var/lib/egret \", \" \\(ti/.local/state/egret\n"
    "The storage folder of the service, and of a daemon started by hand:\n"
    "the token, the events and what each camera has learned.\n"
    ".TP\n.I /usr/share/egret/models/person\n"
    "The person model.\n"
    ".TP\n.I /usr/share/egret/models/teacher.onnx\n"
    "The shipped teacher.\n"
    ".SH SEE ALSO\n"
    "The manual in\n.I /usr/share/doc/egret\n"
    "covers every setting, the HTTP API, the integrations and the file formats.\n";

/* Prints a line of plain text so that roff leaves it as typed. */
static void print_text(const char *text)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\\", "\\e", 0);
    g_string_replace(line, "-", "\\-", 0);
    g_string_replace(line, "'", "\\(aq", 0);
    printf("%s%s\n", *text == '.' ? "\\&" : "", line->str);
}

/* Fills lines no longer than the linters like. */
static void print_prose(const char *text)
{
    g_auto(GStrv) lines = g_regex_split_simple("(.{1,60})(?: |$)", text, 0, 0);
    for (char **line = lines; *line; line++)
        if (**line)
            print_text(*line);
}

static void print_synopsis(const Command *command)
{
    g_autofree char *arguments = help_arguments(command);
    printf(".B egret %s\n", command->name);
    print_text(g_strchug(arguments));
    puts(".br");
}

static void print_command(const Command *command)
{
    g_autofree char *prose = g_strdup_printf("%s. %s", command->summary, command->details);
    printf(".SS egret %s\n", command->name);
    print_prose(prose);
    for (const Option *option = command->options; option && option->name; option++) {
        g_autofree char *form = option_form(option), *meaning = option_meaning(option);
        fputs(".TP\n.B ", stdout);
        print_text(form);
        print_prose(meaning);
    }
    for (const Example *example = command->examples; example->line; example++) {
        printf(".PP\n.EX\n# ");
        print_text(example->purpose);
        print_text(example->line);
        puts(".EE");
    }
}

void manpage_print(const Command *const *commands)
{
    puts(".\\\" Made by 'egret --man' from the tables in cli/. Do not edit.\n"
         ".TH EGRET 1 " REVISED " \"egret " EGRET_VERSION "\" \"User Commands\"");
    printf(".SH NAME\negret \\- %c%s\n.SH SYNOPSIS\n", g_ascii_tolower(*HELP_SUMMARY),
           HELP_SUMMARY + 1);
    for (const Command *const *command = commands; *command; command++)
        print_synopsis(*command);
    puts(".B egret\n[COMMAND] \\-\\-help\n.br\n.B egret\n\\-\\-version | \\-\\-man");
    fputs(DESCRIPTION, stdout);
    for (const Command *const *command = commands; *command; command++)
        print_command(*command);
    fputs(CLOSING, stdout);
}
