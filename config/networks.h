/* A list of IP addresses and networks, such as "192.168.1.5, 10.0.0.0/24, fd00::/64". */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

#include "base/error.h"

/* NULL is the empty list. */
bool networks_check(const char *list, Error *error);

/* For a list that has been checked. */
bool networks_contain(const char *list, const struct sockaddr *address);

/* Without its port, and an IPv4 address as such even on an IPv6 socket; g_free it. */
char *networks_host_to_text(const struct sockaddr *address);
