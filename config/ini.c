#include "config/ini.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 8 << 20,
    MAX_LINE_BYTES = 4096,
};

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
static const char BLANKS[] = " \t";

static bool starts_comment(char c)
{
    return c == ';' || c == '#';
}

static bool is_blank_or_comment(const char *text)
{
    text += strspn(text, BLANKS);
    return !*text || starts_comment(*text);
}

/* A comment needs a blank before it, so that URLs and most passwords need no quotes. */
static char *find_comment(char *text)
{
    char *c = text;
    while (*c && !(starts_comment(*c) && (c == text || g_ascii_isspace(c[-1]))))
        c++;
    return c;
}

/* Web pages and word processors put these in, and the eye takes them for the plain ones. */
static bool check_typography(const char *text, Error *error)
{
    if (g_str_is_ascii(text)) /* nearly always, and much quicker */
        return true;
    if (g_regex_match_simple("\u00A0|\u202F|\u200B|\u2060|\uFEFF", text, G_REGEX_RAW, 0))
        return error_set(error, "the line has a no-break space or an invisible one; type it again");
    if (g_regex_match_simple("^(“|”|„|‘|’)", text, G_REGEX_RAW, 0))
        return error_set(error, "the line has curly quotes; use straight ones");
    return true;
}

/* Cuts in place. The closing quote is the first with nothing but a comment after it, so nothing
 * needs escaping. NULL if there is none. */
static char *unquote(char *text)
{
    char quote = text[0];
    if (quote != '"' && quote != '\'')
        return text;
    for (char *end = strchr(text + 1, quote); end; end = strchr(end + 1, quote)) {
        if (is_blank_or_comment(end + 1)) {
            *end = '\0';
            return text + 1;
        }
    }
    return NULL;
}

static bool visit_section(char *text, int line, const IniVisitor *visitor, Error *error)
{
    char *end = strchr(text, ']');
    if (!end || !is_blank_or_comment(end + 1))
        return error_set(error, "a section looks like [http] or [camera porch], alone on its line");
    *end = '\0';
    char *title = g_strstrip(text + 1);
    size_t kind_length = strcspn(title, BLANKS);
    g_autofree char *kind = g_ascii_strdown(title, (gssize)kind_length);
    char *written = g_strchug(title + kind_length);
    const char *name = unquote(written);
    if (!name)
        return error_set(error, "the name's quote is not closed");
    return check_typography(kind, error) && (name != written || check_typography(name, error)) &&
           visitor->section(visitor->data, kind, name, line, error);
}

/* Cuts in place. Between quotes, anything is meant as it stands. */
static bool read_value(char *written, IniEntry *entry, Error *error)
{
    entry->value = unquote(written);
    if (!entry->value)
        return error_set(error, "the quote is not closed");
    if (entry->value == written) {
        char *comment = find_comment(written);
        entry->maybe_cut = *comment && !g_ascii_isspace(comment[1]);
        *comment = '\0';
        if (!check_typography(g_strchomp(written), error))
            return false;
    }
    return g_utf8_validate(entry->value, -1, NULL) ||
           error_set(error, "the value is not UTF-8; save the file as UTF-8");
}

/* Cuts in place. */
static bool visit_entry(char *text, int line, const IniVisitor *visitor, Error *error)
{
    char *separator = strpbrk(text, "=:");
    g_autofree char *key = separator ? g_strchomp(g_ascii_strdown(text, separator - text)) : NULL;
    if (key && !check_typography(key, error))
        return false;
    /* After a forgotten =, what follows a blank in the key may be part of a password. */
    if (!key || !*key || strpbrk(key, BLANKS))
        return error_set(error, "expected key = value with no blank in the key, a [section] or a "
                                "comment");

    IniEntry entry = {.key = key, .line = line};
    if (!read_value(g_strchug(separator + 1), &entry, error))
        return error_prefix(error, "%s", key);
    return visitor->entry(visitor->data, &entry, error);
}

static bool visit_line(char *text, int line, const IniVisitor *visitor, Error *error)
{
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    g_strstrip(text);
    if (is_blank_or_comment(text))
        return true;
    if (strlen(text) > MAX_LINE_BYTES)
        return error_set(error, "the line is longer than %d bytes", MAX_LINE_BYTES);
    return text[0] == '[' ? visit_section(text, line, visitor, error)
                          : visit_entry(text, line, visitor, error);
}

static bool read_text(const char *path, char **text, Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    if (S_ISDIR(status.st_mode) || status.st_size > MAX_FILE_BYTES)
        return error_set(error, "%s: not a configuration file", path);

    g_autoptr(GError) cause = NULL;
    gsize length;
    if (!g_file_get_contents(path, text, &length, &cause))
        return error_set(error, "%s", cause->message);
    if (strlen(*text) != length)
        return error_set(error, "%s: not UTF-8 text; save it as UTF-8", path);
    return true;
}

bool ini_visit(const char *path, const IniVisitor *visitor, Error *error)
{
    g_autofree char *text = NULL;
    if (!read_text(path, &text, error))
        return false;

    g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", text, G_REGEX_RAW, 0);
    for (int i = 0; lines[i]; i++) {
        if (!visit_line(lines[i], i + 1, visitor, error))
            return error_prefix(error, "%s:%d", path, i + 1);
    }
    return true;
}
