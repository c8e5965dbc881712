#include "media/video/demux/relay.h"

#include <criterion/criterion.h>
#include <gio/gio.h>

Test(relay, passes_on_nothing_without_its_key, .timeout = 60)
{
    g_autoptr(GSocketListener) camera = g_socket_listener_new();
    g_autoptr(GSocketAddress) any_port = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    g_autoptr(GSocketAddress) bound = NULL;
    cr_assert(g_socket_listener_add_address(camera, any_port, G_SOCKET_TYPE_STREAM,
                                            G_SOCKET_PROTOCOL_TCP, NULL, &bound, NULL));
    g_autofree char *name = g_strdup_printf(
        "http://127.0.0.1:%d", g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)));
    Address address = {ADDRESS_HTTP, .name = name};
    Relay *relay = relay_start(&address, NULL, &(Error){0});

    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_autoptr(GSocketConnection) link =
        g_socket_client_connect_to_uri(client, relay_name(relay), 0, NULL, NULL);
    GSocket *socket = g_socket_connection_get_socket(link);
    const char request[] = "GET / HTTP/1.0\r\nUser-Agent: egret\r\n\r\n";
    g_socket_send(socket, request, strlen(request), NULL, NULL);
    char byte;
    cr_expect_eq(g_socket_receive(socket, &byte, 1, NULL, NULL), 0, "it hangs up");
    relay_stop(relay);
}

Test(relay, hangs_up_on_a_crowd, .timeout = 60)
{
    Address address = {ADDRESS_HTTP, .name = (char[]){"http://127.0.0.1:1"}};
    Relay *relay = relay_start(&address, NULL, &(Error){0});
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_object_unref);
    GPollFD hang_ups[20];
    for (size_t i = 0; i < G_N_ELEMENTS(hang_ups); i++) {
        GSocketConnection *link =
            g_socket_client_connect_to_uri(client, relay_name(relay), 0, NULL, NULL);
        g_ptr_array_add(links, link);
        hang_ups[i] =
            (GPollFD){g_socket_get_fd(g_socket_connection_get_socket(link)), .events = G_IO_IN};
    }
    cr_expect_gt(g_poll(hang_ups, G_N_ELEMENTS(hang_ups), 30000), 0);
    relay_stop(relay);
}
