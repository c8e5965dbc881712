#include "dataset/voc.h"

#include <libxml/parser.h>
#include <string.h>

#include "base/files.h"
#include "dataset/csv.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* What several labelling tools write for a flag that they do not have. */
static const char UNSTATED[] = "unspecified";

static bool is_named(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, name) == 0;
}

/* NULL if there is none, or no parent. */
static const xmlNode *child(const xmlNode *parent, const char *name)
{
    const xmlNode *node = parent ? parent->children : NULL;
    while (node && !is_named(node, name))
        node = node->next;
    return node;
}

/* Empty if there is no such child; g_free it. */
static char *child_text(const xmlNode *parent, const char *name)
{
    xmlChar *content = xmlNodeGetContent(child(parent, name));
    char *text = g_strstrip(g_strdup(content ? (const char *)content : ""));
    xmlFree(content);
    return text;
}

static bool child_number(const xmlNode *parent, const char *name, double *number, Error *error)
{
    g_autofree char *text = child_text(parent, name);
    return csv_number(&(CsvRow){.cells = &text, .count = 1}, 0, name, number, error);
}

/* 0 if the file does not say. */
static int image_side(const xmlNode *annotation, const char *name)
{
    g_autofree char *text = child_text(child(annotation, "size"), name);
    gint64 side = g_ascii_strtoll(text, NULL, 10);
    return (int)CLAMP(side, 0, G_MAXINT);
}

static bool read_label(const xmlNode *object, Label *label, Error *error)
{
    const xmlNode *corners = child(object, "bndbox");
    double left, top, right, bottom;
    if (!child_number(corners, "xmin", &left, error) ||
        !child_number(corners, "ymin", &top, error) ||
        !child_number(corners, "xmax", &right, error) ||
        !child_number(corners, "ymax", &bottom, error))
        return false;
    g_autofree char *difficult = child_text(object, "difficult");
    return csv_make_box((double[]){left, top, right - left, bottom - top}, &label->box, error) &&
           (g_ascii_strcasecmp(difficult, UNSTATED) == 0 ||
            csv_flag(difficult, "difficult", &label->ignore, error));
}

/* An image's rows are the last ones so far. */
static bool is_repeat(const GArray *rows, const LabelRow *row)
{
    Box box = row->label.box;
    for (guint i = rows->len; i-- > 0;) {
        const LabelRow *earlier = &g_array_index(rows, LabelRow, i);
        Box other = earlier->label.box;
        if (g_strcmp0(earlier->stem, row->stem) != 0)
            break;
        if (box.x == other.x && box.y == other.y && box.w == other.w && box.h == other.h &&
            strcmp(earlier->class_name, row->class_name) == 0)
            return true;
    }
    return false;
}

static bool read_object(const char *path, const xmlNode *object, GArray *rows, Error *error)
{
    g_autofree char *stem = labels_stem(path);
    g_autofree char *name = child_text(object, "name");
    LabelRow row = {
        .stem = stem,
        .class_name = name,
        .width = image_side(object->parent, "width"),
        .height = image_side(object->parent, "height"),
    };
    if (!*name)
        return error_set(error, "the object has no name");
    if (!read_label(object, &row.label, error))
        return false;
    if (!is_repeat(rows, &row))
        labels_add(rows, row, "%s:%ld", path, xmlGetLineNo(object));
    return true;
}

static xmlDoc *parse(const char *path, Error *error)
{
    size_t size;
    g_autofree char *text = text_load_raw(path, &size, error);
    if (!text)
        return NULL;
    xmlResetLastError();
    xmlDoc *document = xmlReadMemory(text, (int)MIN(size, G_MAXINT), NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (!document) {
        const xmlError *cause = xmlGetLastError();
        const char *reason = cause ? cause->message : "it is empty";
        error_set(error, "%s:%d: not XML: %.*s", path, cause ? cause->line : 1,
                  (int)strcspn(reason, "\n"), reason);
    }
    return document;
}

bool voc_read(const char *path, GArray *rows, Error *error)
{
    g_autoptr(xmlDoc) document = parse(path, error);
    if (!document)
        return false;
    const xmlNode *root = xmlDocGetRootElement(document);
    if (!is_named(root, "annotation"))
        return error_set(error, "%s: not Pascal VOC, which starts with <annotation>", path);
    for (const xmlNode *node = root->children; node; node = node->next)
        if (is_named(node, "object") && !read_object(path, node, rows, error))
            return error_prefix(error, "%s:%ld", path, xmlGetLineNo(node));
    return true;
}
