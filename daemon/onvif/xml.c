#include "daemon/onvif/xml.h"

#include <libxml/parser.h>
#include <stdbool.h>

xmlDoc *xml_parse(const char *text, size_t size)
{
    g_autoptr(xmlDoc) document =
        xmlReadMemory(text, (int)MIN(size, G_MAXINT), NULL, NULL,
                      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    return document && !document->intSubset ? g_steal_pointer(&document) : NULL;
}

static bool is_called(const xmlNode *node, const xmlChar *name)
{
    return node->type == XML_ELEMENT_NODE && xmlStrEqual(node->name, name);
}

const xmlNode *xml_find(const void *within, const char *name)
{
    const xmlNode *node = within ? ((const xmlNode *)within)->children : NULL;
    while (node && !is_called(node, (const xmlChar *)name)) {
        if (node->children) {
            node = node->children;
            continue;
        }
        while (!node->next && node->parent != within)
            node = node->parent;
        node = node->next;
    }
    return node;
}

const xmlNode *xml_next(const xmlNode *element)
{
    const xmlNode *node = element->next;
    while (node && !is_called(node, element->name))
        node = node->next;
    return node;
}

char *xml_text(const void *within, const char *name)
{
    xmlChar *content = xmlNodeGetContent(xml_find(within, name));
    char *text = g_strdup(content ? (const char *)content : "");
    xmlFree(content);
    return g_strstrip(text);
}

char *url_at_host(const char *url, const char *const *schemes, const char *host)
{
    GUriFlags flags = G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED;
    g_autoptr(GUri) uri = g_uri_parse(url, flags, NULL);
    if (!uri || !g_uri_get_host(uri) || !g_strv_contains(schemes, g_uri_get_scheme(uri)))
        return NULL;
    return g_uri_join(flags, g_uri_get_scheme(uri), NULL, host, g_uri_get_port(uri),
                      g_uri_get_path(uri), g_uri_get_query(uri), NULL);
}
