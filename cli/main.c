/* Finds the subcommand, runs it and reports how it ended. */
#include <glib.h>
#include <mosquitto.h>
#include <stdio.h>
#include <string.h>

#include "cli/help.h"
#include "cli/output.h"
#include "proto/version.h"

static const Command *const COMMANDS[] = {
    &SERVE_COMMAND,  &CHECK_COMMAND, &DETECT_COMMAND, &TRAIN_COMMAND,    &EVAL_COMMAND,
    &FOLLOW_COMMAND, &MODEL_COMMAND, &BENCH_COMMAND,  &DOWNLOAD_COMMAND, NULL,
};

/* Prints what the word asks for, if it asks about the program as a whole. */
static bool print_information(const char *word)
{
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word)) {
        g_autofree char *help = help_overview(COMMANDS);
        fputs(help, stdout);
    } else if (strcmp(word, "--version") == 0) {
        puts("egret " EGRET_VERSION);
    } else if (strcmp(word, "--man") == 0) {
        manpage_print(COMMANDS);
    } else {
        return false;
    }
    return true;
}

/* The first argument is the command's name. */
static Status run_command(int argc, char **argv, Error *error)
{
    for (const Command *const *command = COMMANDS; *command; command++)
        if (strcmp((*command)->name, argv[0]) == 0) {
            g_autofree char *help = help_for_command(*command);
            return command_run(*command, help, argc, argv, error);
        }
    error_set(error, "unknown command '%s'; see 'egret --help'", argv[0]);
    return STATUS_USAGE;
}

static Status dispatch(int argc, char **argv, Error *error)
{
    if (argc < 2) {
        error_set(error, "no command given; see 'egret --help'");
        return STATUS_USAGE;
    }
    if (argc > 2 && strcmp(argv[1], "help") == 0)
        return run_command(2, (char *[]){argv[2], "--help", NULL}, error);
    return print_information(argv[1]) ? STATUS_DONE : run_command(argc - 1, argv + 1, error);
}

int main(int argc, char **argv)
{
    mosquitto_lib_init(); /* never undone, since a connecting thread may outlast the daemon */
    Error error;
    Status status = dispatch(argc, argv, &error);
    if (status == STATUS_DONE && !output_flush(&(Output){.file = stdout}, &error))
        status = STATUS_FAILED;
    if (status != STATUS_DONE)
        fprintf(stderr, "egret: %s\n", error.message);
    return (int)status;
}
