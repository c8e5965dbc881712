#include "daemon/webhook/formats.h"

#include <string.h>

static const char PICTURE_FILE[] = "snapshot.jpg";

typedef struct {
    const WebhookConfig *config;
    json_t *message;
    AlertText text;
    EventLinks links;
    GBytes *picture;         /* to upload, or NULL */
    const char *picture_url; /* for the service to fetch, or NULL */
} Content;

/* Takes the reference. g_free the text, which is empty if memory ran out. */
static char *dump(json_t *json)
{
    char *dumped = json_dumps(json, WIRE_FORMAT);
    char *text = g_strdup(dumped ? dumped : "");
    free(dumped);
    json_decref(json);
    return text;
}

/* Takes the reference. */
static Post *post_json(const Content *content, json_t *body)
{
    Post *post = post_new(content->config, content->config->url);
    g_autofree char *text = dump(body);
    post_set_body(post, "application/json", text, strlen(text));
    return post;
}

/* Each link as the name and the URL amid three pieces of markup. */
static void append_links(GString *text, const Content *content, bool name_first,
                         const char *const markup[3])
{
    const char *const links[][2] = {{"Picture", content->picture ? NULL : content->links.snapshot},
                                    {"Video", content->links.clip}};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        if (links[i][1])
            g_string_append_printf(text, "%s%s%s%s%s", markup[0], links[i][!name_first], markup[1],
                                   links[i][name_first], markup[2]);
    }
}

static GString *both_lines(const Content *content)
{
    GString *text = g_string_new(content->text.title);
    g_string_append_printf(text, "\n%s", content->text.detail);
    return text;
}

static Post *for_json(const Content *content)
{
    json_t *body = json_copy(content->message);
    if (content->links.expires) {
        json_object_set_new(body, "snapshot_url", text_or_null(content->links.snapshot));
        json_object_set_new(body, "clip_url", text_or_null(content->links.clip));
    }
    return post_json(content, body);
}

/* ---- ntfy: https://docs.ntfy.sh/publish/ ---- */

/* By RFC 2047, unless it is ASCII that could not be taken for that. */
static void add_text_header(Post *post, const char *name, const char *text)
{
    g_autofree char *base64 = g_base64_encode((const guchar *)text, strlen(text));
    g_autofree char *encoded = g_strconcat("=?UTF-8?B?", base64, "?=", NULL);
    bool is_plain = g_regex_match_simple("^[ -~]*\\z", text, G_REGEX_RAW, 0) && !strstr(text, "=?");
    post_add_header(post, name, is_plain ? text : encoded);
}

static Post *for_ntfy(const Content *content)
{
    Post *post = post_new(content->config, content->config->url);
    add_text_header(post, "Title", content->text.title);
    if (content->links.snapshot)
        post_add_header(post, "Click", content->links.snapshot);
    if (content->links.clip) {
        g_autofree char *action = g_strconcat("view, Video, ", content->links.clip, NULL);
        post_add_header(post, "Actions", action);
    }
    const char *detail = content->text.detail;
    if (!content->picture) {
        post_set_body(post, "text/plain; charset=utf-8", detail, strlen(detail));
        return post;
    }
    add_text_header(post, "Message", detail);
    post_add_header(post, "Filename", PICTURE_FILE);
    post_set_body(post, "image/jpeg", g_bytes_get_data(content->picture, NULL),
                  g_bytes_get_size(content->picture));
    return post;
}

/* ---- Telegram: https://core.telegram.org/bots/api#sendphoto ---- */

/* The bot's URL may already name a method, and have a query. */
static char *url_of_method(const char *url, const char *method)
{
    g_autoptr(GRegex) ending = g_regex_new("(/send\\w+)?/?(?=\\?|$)", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0, end = 0;
    g_regex_match(ending, url, 0, &match);
    g_match_info_fetch_pos(match, 0, &start, &end);
    return g_strdup_printf("%.*s/%s%s", start, url, method, url + end);
}

/* Without a parse_mode, nothing in the text is markup. */
static Post *for_telegram(const Content *content)
{
    const WebhookConfig *config = content->config;
    g_autofree char *url =
        url_of_method(config->url, content->picture ? "sendPhoto" : "sendMessage");
    g_autoptr(GString) text = both_lines(content);
    append_links(text, content, true, (const char *[]){"\n", ": ", ""});
    Post *post = post_new(config, url);
    if (config->chat)
        post_add_field(post, "chat_id", config->chat);
    post_add_field(post, content->picture ? "caption" : "text", text->str);
    if (content->picture)
        post_add_jpeg(post, "photo", PICTURE_FILE, content->picture);
    return post;
}

/* ---- Slack: https://docs.slack.dev/messaging/sending-messages-using-incoming-webhooks ---- */

static void add_section(json_t *blocks, const char *type, const char *text)
{
    json_array_append_new(
        blocks, json_pack("{ss s{ss ss}}", "type", "section", "text", "type", type, "text", text));
}

/* An incoming webhook takes no file, so Slack fetches the picture. */
static Post *for_slack(const Content *content)
{
    g_autoptr(GString) text = both_lines(content);
    g_string_replace(text, "&", "&amp;", 0);
    g_string_replace(text, "<", "&lt;", 0);
    g_string_replace(text, ">", "&gt;", 0);
    g_autoptr(GString) links = g_string_new(NULL);
    append_links(links, content, false, (const char *[]){"<", "|", "> "});
    g_string_replace(links, "&", "&amp;", 0);

    json_t *blocks = json_array();
    add_section(blocks, "plain_text", text->str);
    if (content->picture_url)
        json_array_append_new(blocks,
                              json_pack("{ss ss ss}", "type", "image", "image_url",
                                        content->picture_url, "alt_text", content->text.title));
    if (links->len)
        add_section(blocks, "mrkdwn", g_strchomp(links->str));
    return post_json(content,
                     json_pack("{ss sb so}", "text", text->str, "mrkdwn", false, "blocks", blocks));
}

/* ---- Discord: https://docs.discord.com/developers/resources/webhook#execute-webhook ---- */

static Post *for_discord(const Content *content)
{
    g_autoptr(GString) text = both_lines(content);
    for (size_t i = text->len; i-- > 0;) {
        if (strchr("\\*_~`|<>[]#@", text->str[i]))
            g_string_insert_c(text, (gssize)i, '\\');
    }
    append_links(text, content, true, (const char *[]){"\n[", "](<", ">)"});
    json_t *payload = json_pack("{ss s{s[]}}", "content", text->str, "allowed_mentions", "parse");
    if (!content->picture)
        return post_json(content, payload);
    Post *post = post_new(content->config, content->config->url);
    g_autofree char *payload_text = dump(payload);
    post_add_field(post, "payload_json", payload_text);
    post_add_jpeg(post, "files[0]", PICTURE_FILE, content->picture);
    return post;
}

static const struct {
    Post *(*make)(const Content *content);
    bool uploads;
} FORMATS[] = {
    [FORMAT_JSON] = {for_json, false},        [FORMAT_NTFY] = {for_ntfy, true},
    [FORMAT_TELEGRAM] = {for_telegram, true}, [FORMAT_SLACK] = {for_slack, false},
    [FORMAT_DISCORD] = {for_discord, true},
};

Post *alert_to_post(const Alert *alert, const WebhookConfig *config, const LinkSigner *signer)
{
    Content content = {config, alert->message,
                       .text = alert_text_make(alert->message, alert->arrivals)};
    const json_t *event = json_object_get(alert->message, "event");
    if (event && config->links)
        content.links = event_links_make(signer, json_string_value(json_object_get(event, "id")),
                                         json_is_true(json_object_get(event, "snapshot")));
    if (!alert->is_plain) {
        content.picture = FORMATS[config->format].uploads ? alert->picture : NULL;
        content.picture_url = content.links.snapshot;
    }
    Post *post = FORMATS[config->format].make(&content);
    event_links_clear(&content.links);
    alert_text_clear(&content.text);
    return post;
}
