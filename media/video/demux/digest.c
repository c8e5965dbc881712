#include "media/video/demux/digest.h"

#include <string.h>

static const struct Algorithm {
    const char *name;
    GChecksumType hash;
    bool session;
} ALGORITHMS[] = {
    {"MD5", G_CHECKSUM_MD5, false},
    {"MD5-sess", G_CHECKSUM_MD5, true},
    {"SHA-256", G_CHECKSUM_SHA256, false},
    {"SHA-256-sess", G_CHECKSUM_SHA256, true},
};

/* Without its quotes; NULL if it is absent. */
static char *parameter(const char *challenge, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("(?:^|[ ,])%s *= *(?|\"([^\"]*)\"|([^ ,]*))", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, challenge, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static const struct Algorithm *algorithm_of(const char *challenge)
{
    g_autofree char *name = parameter(challenge, "algorithm");
    for (size_t i = 0; i < G_N_ELEMENTS(ALGORITHMS); i++) {
        if (g_ascii_strcasecmp(name ? name : "MD5", ALGORITHMS[i].name) == 0)
            return &ALGORITHMS[i];
    }
    return NULL;
}

bool digest_read_answer(Digest *digest, const char *answer, Error *error)
{
    g_autoptr(GRegex) regex = g_regex_new("\\nWWW-Authenticate: *Digest ([^\\r\\n]*)",
                                          G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, answer, 0, &match))
        return true;
    do {
        g_autofree char *challenge = g_match_info_fetch(match, 1);
        if (algorithm_of(challenge)) {
            digest_clear(digest);
            digest->challenge = g_steal_pointer(&challenge);
            return true;
        }
    } while (g_match_info_next(match, NULL));
    return error_set(error, "the camera's kind of digest login is not supported; set it to MD5 or "
                            "SHA-256");
}

/* Of the words with colons between them. */
#define HASH(type, ...) hash_words(type, (const char *[]){__VA_ARGS__, NULL})

static char *hash_words(GChecksumType type, const char **words)
{
    g_autofree char *text = g_strjoinv(":", (char **)words);
    return g_compute_checksum_for_string(type, text, -1);
}

static void append_quoted(GString *header, const char *name, const char *value)
{
    if (value)
        g_string_append_printf(header, ", %s=\"%s\"", name, value);
}

char *digest_sign(Digest *digest, const DigestRequest *request)
{
    const struct Algorithm *algorithm = algorithm_of(digest->challenge);
    GChecksumType type = algorithm->hash;
    g_autofree char *realm = parameter(digest->challenge, "realm");
    g_autofree char *nonce = parameter(digest->challenge, "nonce");
    g_autofree char *opaque = parameter(digest->challenge, "opaque");
    g_autofree char *protection = parameter(digest->challenge, "qop");
    g_autofree char *named = parameter(digest->challenge, "algorithm");
    g_autofree char *count = g_strdup_printf("%08x", ++digest->uses);

    g_autofree char *login = HASH(type, request->user, realm ? realm : "", request->password);
    g_autofree char *secret =
        algorithm->session ? HASH(type, login, nonce, request->client_nonce) : g_strdup(login);
    g_autofree char *target = HASH(type, request->method, request->uri);
    g_autofree char *response =
        protection ? HASH(type, secret, nonce, count, request->client_nonce, "auth", target)
                   : HASH(type, secret, nonce, target);

    GString *header = g_string_new(request->user);
    g_string_replace(header, "\\", "\\\\", 0);
    g_string_replace(header, "\"", "\\\"", 0);
    g_string_append_c(g_string_prepend(header, "Digest username=\""), '"');
    append_quoted(header, "realm", realm);
    append_quoted(header, "nonce", nonce);
    append_quoted(header, "uri", request->uri);
    append_quoted(header, "response", response);
    append_quoted(header, "opaque", opaque);
    if (named)
        g_string_append_printf(header, ", algorithm=%s", algorithm->name);
    if (protection)
        g_string_append_printf(header, ", qop=auth, nc=%s, cnonce=\"%s\"", count,
                               request->client_nonce);
    return g_string_free(header, FALSE);
}

void digest_clear(Digest *digest)
{
    g_free(digest->challenge);
    *digest = (Digest){0};
}
