#include "config/networks.h"

#include <gio/gio.h>
#include <netinet/in.h>

#include "config/config.h"

/* NULL if an entry is neither an address nor a network. */
static GPtrArray *parse(const char *list, Error *error)
{
    g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func(g_object_unref);
    g_auto(GStrv) entries = config_list_split(list ? list : "");
    for (char **entry = entries; *entry; entry++) {
        GInetAddressMask *mask = g_inet_address_mask_new_from_string(*entry, NULL);
        if (!mask) {
            error_set(error, "expected addresses such as 192.168.1.5 or 192.168.1.0/24, not '%s'",
                      *entry);
            return NULL;
        }
        g_ptr_array_add(masks, mask);
    }
    return g_steal_pointer(&masks);
}

bool networks_check(const char *list, Error *error)
{
    g_autoptr(GPtrArray) masks = parse(list, error);
    return masks != NULL;
}

/* GIO turns an IPv4-mapped address into an IPv4 one. */
static GInetAddress *host_of(const struct sockaddr *address)
{
    size_t size =
        address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    g_autoptr(GSocketAddress) whole = g_socket_address_new_from_native((void *)address, size);
    return g_object_ref(g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(whole)));
}

bool networks_contain(const char *list, const struct sockaddr *address)
{
    g_autoptr(GPtrArray) masks = parse(list, &(Error){""});
    g_autoptr(GInetAddress) host = host_of(address);
    for (guint i = 0; masks && i < masks->len; i++) {
        if (g_inet_address_mask_matches(masks->pdata[i], host))
            return true;
    }
    return false;
}

char *networks_host_to_text(const struct sockaddr *address)
{
    g_autoptr(GInetAddress) host = host_of(address);
    return g_inet_address_to_string(host);
}
