/* Finds the subcommand, runs it and reports how it ended. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/output.h"

static const Command *const COMMANDS[] = {
    &SERVE_COMMAND, &CHECK_COMMAND,  &DETECT_COMMAND, &TRAIN_COMMAND,
    &EVAL_COMMAND,  &FOLLOW_COMMAND, &MODEL_COMMAND,  &BENCH_COMMAND,
};

static void print_help(void)
{
    puts("Usage: egret COMMAND [OPTIONS]\n"
         "Detect people on a CPU, and learn each camera.\n");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        printf("  %-8s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    puts("\n'egret COMMAND --help' lists a command's options.");
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (strcmp(COMMANDS[i]->name, name) == 0)
            return COMMANDS[i];
    return NULL;
}

static Status dispatch(int argc, char **argv, Error *error)
{
    if (argc < 2) {
        error_set(error, "no command given; see 'egret --help'");
        return STATUS_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_help();
        return STATUS_DONE;
    }
    const Command *command = find_command(argv[1]);
    if (!command) {
        error_set(error, "unknown command '%s'; see 'egret --help'", argv[1]);
        return STATUS_USAGE;
    }
    return command_run(command, argc - 1, argv + 1, error);
}

int main(int argc, char **argv)
{
    Error error;
    Status status = dispatch(argc, argv, &error);
    if (status == STATUS_DONE && !output_flush(&(Output){.file = stdout}, &error))
        status = STATUS_FAILED;
    if (status != STATUS_DONE)
        fprintf(stderr, "egret: %s\n", error.message);
    return (int)status;
}
