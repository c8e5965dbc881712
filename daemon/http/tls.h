/* Loads and checks the certificate and private key with which the API serves HTTPS. */
#pragma once

#include "config/config.h"

/* The text of two PEM files; both NULL for plain HTTP. */
typedef struct {
    char *certificate, *key;
} Tls;

/* Reads the configured files, if any, and finds that they can be served. */
bool tls_load(const Config *config, Tls *tls, Error *error);
void tls_clear(Tls *tls);

bool tls_check(const Config *config, Error *error);

bool tls_equal(const Tls *a, const Tls *b);
