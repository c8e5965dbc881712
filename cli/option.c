#include "cli/option.h"

#include <string.h>

#include "config/number.h"

void words_add(Words *words, const char *word)
{
    words->items = g_renew(const char *, words->items, words->count + 1);
    words->items[words->count++] = word;
}

void words_clear(Words *words)
{
    g_free(words->items);
    *words = (Words){0};
}

static bool in_range(const Option *option, double number)
{
    return number >= option->min && number <= option->max;
}

static char *join_choices(const Option *option, const char *separator)
{
    return g_strjoinv(separator, (char **)option->choices);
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
    g_autofree char *choices = join_choices(option, " or ");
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
        words_add(option->list, value);
    else
        *option->text = value;
    return true;
}

bool option_is_missing(const Option *option)
{
    return option->required && (option->list ? option->list->count == 0 : !*option->text);
}

char *option_form(const Option *option)
{
    GString *form = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(form, "-%c, ", option->letter);
    g_string_append_printf(form, "--%s", option->name);
    if (option->choice) {
        g_autofree char *choices = join_choices(option, "|");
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

char *option_meaning(const Option *option)
{
    GString *meaning = g_string_new(option->help);
    describe_default(option, meaning);
    return g_string_free(meaning, FALSE);
}
