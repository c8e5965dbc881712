/* Reads ONVIF's messages. Elements go by their local names, as devices differ in the versions of
 * their namespaces. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

#define SOAP_NAMESPACE "http://www.w3.org/2003/05/soap-envelope"
#define HTTP_SCHEMES ((const char *const[]){"http", "https", NULL})

/* NULL unless it is XML with no document type, which SOAP forbids. Fetches nothing. */
xmlDoc *xml_parse(const char *text, size_t size);

/* The first element of this name at any depth within a node or document, or NULL. Accepts NULL. */
const xmlNode *xml_find(const void *within, const char *name);

/* The next sibling of the same name, or NULL. */
const xmlNode *xml_next(const xmlNode *element);

/* The text of what xml_find gives, without blanks around it; empty if there is none. g_free it. */
char *xml_text(const void *within, const char *name);

/* An address that a device gave, with the host at which the device was reached, and with no login.
 * Devices behind a router name a host that cannot be reached, and a login is to go to no other.
 * NULL if it is no URL with one of the schemes, of which the last is NULL. g_free it. */
char *url_at_host(const char *url, const char *const *schemes, const char *host);
