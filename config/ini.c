#include "config/ini.h"

#include <errno.h>
#include <glib.h>
#include <ini.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 1 << 20,
    MAX_LINE_BYTES = 4096,
};

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
static const char NO_BREAK_SPACE[] = "\xC2\xA0"; /* comes with text pasted from a web page */
static const char BLANKS[] = " \t";

typedef struct {
    char *key, *value;
} Entry;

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
static char *cut_comment(char *text)
{
    for (char *c = text; *c; c++) {
        if (starts_comment(*c) && (c == text || strchr(BLANKS, c[-1]))) {
            *c = '\0';
            break;
        }
    }
    return g_strchomp(text);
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

/* Not left to inih, which cuts long names short and never reports a section without keys. */
static bool visit_section(char *text, int line, const IniVisitor *visitor, Error *error)
{
    char *end = strchr(text, ']');
    if (!end || !is_blank_or_comment(end + 1))
        return error_set(error, "a section looks like [http] or [camera porch], alone on its line");
    *end = '\0';
    char *title = g_strstrip(text + 1);
    size_t kind_length = strcspn(title, BLANKS);
    g_autofree char *kind = g_ascii_strdown(title, (gssize)kind_length);
    const char *name = unquote(g_strchug(title + kind_length));
    if (!name)
        return error_set(error, "the name's quote is not closed");
    return visitor->section(visitor->data, kind, name, line, error);
}

static int keep_entry(void *data, const char *section G_GNUC_UNUSED, const char *key,
                      const char *value)
{
    *(Entry *)data = (Entry){g_ascii_strdown(key, -1), g_strdup(value)};
    return true;
}

/* inih sees one line at a time, so it never takes an indented key for more of the value above. */
static bool visit_entry(const char *text, int line, const IniVisitor *visitor, Error *error)
{
    ini_max_line = MAX_LINE_BYTES + sizeof "\r\n";
    ini_allow_inline_comments = false; /* it would find them inside quotes */
    Entry entry = {0};
    ini_parse_string(text, keep_entry, &entry);
    g_autofree char *key = entry.key;
    g_autofree char *written = entry.value;
    if (!key || !*key)
        return error_set(error, "expected key = value, a [section] or a comment");

    const char *value = unquote(written);
    if (!value)
        return error_set(error, "%s: the quote is not closed", key);
    bool quoted = value != written;
    if (!quoted)
        value = cut_comment(written);
    if (strstr(key, NO_BREAK_SPACE) || (!quoted && strstr(value, NO_BREAK_SPACE)))
        return error_set(error, "%s: the line has a no-break space; type it again", key);
    if (!g_utf8_validate(value, -1, NULL))
        return error_set(error, "%s: the value is not UTF-8; save the file as UTF-8", key);
    return visitor->entry(visitor->data, key, value, line, error);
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

    g_autoptr(GError) fault = NULL;
    gsize length;
    if (!g_file_get_contents(path, text, &length, &fault))
        return error_set(error, "%s", fault->message);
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
