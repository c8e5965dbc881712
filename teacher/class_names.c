#include "teacher/class_names.h"

#include <string.h>

#include "base/files.h"

enum { COCO_CLASSES = 80 };
static const char COCO_NAMES[] =
    "person\nbicycle\ncar\nmotorcycle\nairplane\nbus\ntrain\ntruck\nboat\ntraffic light\n"
    "fire hydrant\nstop sign\nparking meter\nbench\nbird\ncat\ndog\nhorse\nsheep\ncow\nelephant\n"
    "bear\nzebra\ngiraffe\nbackpack\numbrella\nhandbag\ntie\nsuitcase\nfrisbee\nskis\nsnowboard\n"
    "sports ball\nkite\nbaseball bat\nbaseball glove\nskateboard\nsurfboard\ntennis racket\n"
    "bottle\nwine glass\ncup\nfork\nknife\nspoon\nbowl\nbanana\napple\nsandwich\norange\n"
    "broccoli\ncarrot\nhot dog\npizza\ndonut\ncake\nchair\ncouch\npotted plant\nbed\n"
    "dining table\ntoilet\ntv\nlaptop\nmouse\nremote\nkeyboard\ncell phone\nmicrowave\noven\n"
    "toaster\nsink\nrefrigerator\nbook\nclock\nvase\nscissors\nteddy bear\nhair drier\ntoothbrush";

static const char *const CREATURES[] = {"person", "bird",       "cat",  "dog",     "horse",
                                        "sheep",  "cow",        "bear", "giraffe", "elephant",
                                        "zebra",  "teddy bear", NULL};

/* A line, after the number that Frigate's label maps put first; and an entry of a Python dict. */
static const char LINE[] = "^\\h*(?:\\d+\\h+)?(\\S.*?)\\h*$";
static const char DICT_ENTRY[] = "\\d+: ['\"](.+?)['\"](?=, \\d|$)";

/* In protobuf, the key of a metadata property and the tag of its value. */
static const char NAMES_PROPERTY[] = "\x0a\x05names\x12";

static GPtrArray *match_all(const char *pattern, const char *text)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *lower = g_utf8_strdown(name, -1);
        g_ptr_array_add(names, (char *)g_intern_string(lower));
    }
    return names;
}

/* What is between the property's braces, or NULL. */
static char *names_property(const char *onnx, size_t size)
{
    const char *key = memmem(onnx, size, NAMES_PROPERTY, strlen(NAMES_PROPERTY));
    const char *open = key ? memmem(key, size - (size_t)(key - onnx), "{0: ", 4) : NULL;
    const char *close = open ? memchr(open, '}', size - (size_t)(open - onnx)) : NULL;
    return close ? g_utf8_make_valid(open, close - open) : NULL;
}

char *class_names_path(const char *network_path)
{
    size_t suffix = g_str_has_suffix(network_path, ".onnx") ? strlen(".onnx") : 0;
    return g_strdup_printf("%.*s.txt", (int)(strlen(network_path) - suffix), network_path);
}

GPtrArray *class_names_read(const char *path, const char *onnx, size_t size, int count,
                            Error *error)
{
    g_autofree char *list_path = class_names_path(path);
    g_autofree char *property = names_property(onnx, size);
    g_autoptr(GPtrArray) names = NULL;
    if (g_file_test(list_path, G_FILE_TEST_EXISTS)) {
        g_autofree char *list = text_load(list_path, error);
        if (!list)
            return NULL;
        names = match_all(LINE, list);
    } else if (property) {
        names = match_all(DICT_ENTRY, property);
    } else {
        names = match_all(LINE, count == COCO_CLASSES ? COCO_NAMES : count == 1 ? "person" : "");
    }
    if ((int)names->len == count)
        return g_steal_pointer(&names);
    error_set(error, "it has %d classes, and %u names were found; list them in %s, one a line",
              count, names->len, list_path);
    return NULL;
}

static bool refuse_label(const char *name, const char *const *classes, Error *error)
{
    if (!classes)
        return error_set(error, "only a teacher could find '%s', and there is none", name);
    g_autofree char *known = g_strjoinv(", ", (char **)classes);
    return error_set(error, "the teacher has no class '%s'; it knows %s", name, known);
}

bool labels_parse(const char *list, const char *own, const char *const *classes, Labels *labels,
                  Error *error)
{
    *labels = (Labels){0};
    g_autofree char *lower = g_utf8_strdown(list, -1), *own_lower = g_utf8_strdown(own, -1);
    g_auto(GStrv) names = g_strsplit(lower, ",", -1);
    for (char **name = names; *name; name++) {
        const char *label =
            g_str_equal(g_strstrip(*name), own_lower) ? own : g_intern_string(*name);
        if (!*label || labels_include(labels, label))
            continue;
        if (label != own && !(classes && g_strv_contains(classes, label)))
            return refuse_label(label, classes, error);
        if (labels->count == MAX_LABELS)
            return error_set(error, "there may be at most %d labels", MAX_LABELS);
        labels->names[labels->count++] = label;
    }
    return labels->count > 0 || error_set(error, "no label is named");
}

bool class_is_creature(const char *name)
{
    return g_strv_contains(CREATURES, name);
}
