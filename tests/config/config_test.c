#include "config/config.h"

#include <glib.h>

#include "config/reader.h"
#include "learner/online/report.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

static Config *config;
static Error error;

static void clean_up(void)
{
    config_free(config);
    scratch_leave();
}

TestSuite(config, .init = scratch_enter, .fini = clean_up);

static Config *read_text(const char *text)
{
    config_free(config);
    config = config_read(&(ConfigArguments){.path = scratch_text("etc/e.conf", text)}, &error);
    return config;
}

static const CameraConfig *read_cameras(const char *text)
{
    cr_assert(read_text(text), "%s", error.message);
    return config->cameras;
}

Test(config, is_private_and_learning_by_default)
{
    g_setenv("STATE_DIRECTORY", "/var/lib/one:/var/lib/two", true);
    const CameraConfig *camera = read_cameras("[camera a]\nsource = rtsp://cam/\n");
    cr_expect_str_eq(config->listen, "127.0.0.1:8470");
    cr_expect_str_eq(config->storage, "/var/lib/one");
    cr_expect(camera->update_interval == 100 && camera->fps == 10 && !camera->loop);
}

Test(config, reads_a_file_from_windows_like_a_clean_one)
{
    const CameraConfig *camera = read_cameras("\xEF\xBB\xBF[ HTTP ]\r\n"
                                              "Listen: \"LocalHost:81\"\r\n"
                                              "\r\n"
                                              "; caf\xE9\r\n"
                                              "[Camera \"Front Door\"] # east\r\n"
                                              "  SOURCE='rtsp://cam/' ; main\r\n"
                                              "  Method = PAPER\r\n"
                                              "\tloop\t=\tYes\t# again");
    cr_expect_str_eq(config->listen, "127.0.0.1:81");
    cr_expect_str_eq(camera->name, "Front Door");
    cr_expect_str_eq(camera->source, "rtsp://cam/");
    cr_expect(camera->method == METHOD_PAPER && camera->loop);
}

Test(config, keeps_passwords_whole)
{
    const char *const cases[][2] = {
        {"a;b#c=d:e", "a;b#c=d:e"}, {"\"a ;b #c\" ; \"note\"", "a ;b #c"}, {"'#a'", "#a"},
        {"a#b ; note", "a#b"},      {"'“a\u00A0b”' #note", "“a\u00A0b”"},  {"\" a\"b \"", " a\"b "},
        {"it's\\", "it's\\"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("[camera a]\nsource=x\npassword = ", cases[i][0], NULL);
        cr_expect_str_eq(read_cameras(text)->password, cases[i][1]);
    }
}

Test(config, keeps_long_names_and_urls_whole)
{
    g_autofree char *name = g_strnfill(64, 'n');
    g_autofree char *path = g_strnfill(3000, 'p');
    g_autofree char *text = g_strdup_printf("[camera %s]\nsource = http://c/%s\n", name, path);
    const CameraConfig *camera = read_cameras(text);
    cr_expect_str_eq(camera->name, name);
    cr_expect(g_str_has_suffix(camera->source, path));
}

Test(config, starts_relative_paths_at_the_file)
{
    g_autofree char *expected = g_canonicalize_filename("etc/clips/a.mp4", NULL);
    cr_expect_str_eq(read_cameras("[camera a]\nsource = clips/a.mp4\n")->source, expected);
}

Test(config, lets_a_camera_override_an_interval_given_later)
{
    const CameraConfig *cameras = read_cameras("[camera a]\nsource = x\n"
                                               "[camera b]\nsource = x\nupdate_interval = 0\n"
                                               "[learner]\nupdate_interval = 7\n");
    cr_expect(cameras[0].update_interval == 7 && cameras[1].update_interval == 0);
}

Test(config, numbers_bare_sources)
{
    config = config_read(
        &(ConfigArguments){.sources = (const char *[]){"a.mp4", "rtsp://cam/", NULL}}, &error);
    cr_assert(config && config->camera_count == 2);
    cr_expect(config_find_camera(config, "cam1")->source_is_file);
    cr_expect_str_eq(config_find_camera(config, "cam2")->source, "rtsp://cam/");
}

Test(config, finds_a_name_however_its_accent_was_typed)
{
    const CameraConfig *camera =
        read_cameras("[camera cafe\u0301]\nsource = x\n"
                     "[webhook a]\nurl = http://h\ncamera = caf\u00E9, cafe\u0301\n");
    cr_expect_str_eq(camera->name, "caf\u00E9");
}

Test(config, lets_a_list_end_in_a_comma)
{
    read_cameras("[camera a]\nsource = x\n[webhook a]\nurl = http://h\ncamera = a,\nsend = end,\n");
    cr_expect_eq(config->webhooks[0].changes, 1 << EVENT_END);
}

Test(config, takes_a_broker_in_the_usual_forms)
{
    const struct {
        const char *lines, *host;
        int port;
        bool tls;
    } cases[] = {
        {"b", "b", 1883, false},
        {"b:1884\nport = 1884", "b", 1884, false},
        {"MQTT://b/", "b", 1883, false},
        {"tcp://10.0.0.1:1", "10.0.0.1", 1, false},
        {"::1", "::1", 1883, false},
        {"[::1]:2", "::1", 2, false},
        {"mqtts://b", "b", 8883, true},
        {"b:8883", "b", 8883, true},
        {"b:8883\ntls = off", "b", 8883, false},
        {"b\nca_file = ca.pem\nport = 3", "b", 3, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("[mqtt]\nhost = ", cases[i].lines, NULL);
        cr_assert(read_text(text), "%s", error.message);
        cr_expect_str_eq(config->mqtt.host, cases[i].host);
        cr_expect(config->mqtt.port == cases[i].port && config->mqtt.tls == cases[i].tls, "%s",
                  text);
    }
    cr_assert(read_text("[mqtt]\nhost = mqtt://ann:p%40ss@b\nuser = bob\nprefix = a/b/"));
    cr_expect_str_eq(config->mqtt.user, "bob");
    cr_expect_str_eq(config->mqtt.password, "p@ss");
    cr_expect_str_eq(config->mqtt.prefix, "a/b");
}

Test(config, names_the_file_line_and_key)
{
    const char *const cases[][2] = {
        {"[http]\n\nport = 80", "e.conf:3: port: it is under [http], but is a key of [mqtt]"},
        {"[http]\nlsten = 80", "e.conf:2: lsten: unknown key; [http] takes listen, token"},
        {"[mqtt]\npassword = a #1", "e.conf:2: password: the ; or # may be part of the value"},
        {"[zone a]\ncamera = Gate #2", "e.conf:2: camera: the ; or # may be part of the value"},
        {"[mqtt]\npassword = “a”", "e.conf:2: password: the line has curly quotes"},
        {"[mqtt]\npassword = a\u200B", "e.conf:2: password: the line has a no-break space or an"},
        {"[mqtt]\npassword a=b", "e.conf:2: expected key = value with no blank in the key"},
        {"[camera\u00A0a]", "e.conf:1: the line has a no-break space"},
        {"[storage]\ndir = ~/egret", "e.conf:2: dir: ~ and $ are not expanded"},
        {"[webhook a]\nsend = ,", "e.conf:2: send: expected new or update or end"},
        {"[http]\nlisten = 8470", "e.conf:2: listen: expected an IP address and a port"},
        {"[http]\nlisten = 127.0.0.1:70000", "e.conf:2: listen:"},
        {"[http]\ntoken = a\ntoken_file = b", "e.conf:3: token_file: give token or token_file"},
        {"[http]\ntoken = #a", "e.conf:2: token: the ; or # may be part"},
        {"[http]\ntoken = ; none", "e.conf:2: token: no value"},
        {"[http]\ntoken = \"a", "e.conf:2: token: the quote is not closed"},
        {"[http]\ntoken = a\n[http]\ntoken = b", "e.conf:4: token: already set on line 2"},
        {"[learner]\nupdate_interval = -1", "e.conf:2: update_interval: expected a whole number"},
        {"[learner]\nupdate_interval = 1,000", "e.conf:2: update_interval:"},
        {"[camera a]\nthreshold = 0,5", "e.conf:2: threshold: expected a number from 0 to 1"},
        {"[camera a]\nfps = nan", "e.conf:2: fps:"},
        {"[camera a]\nmethod = best", "e.conf:2: method: expected scene or paper"},
        {"[camera a]\nloop = maybe", "e.conf:2: loop: expected true or false"},
        {"[camera a]\nsource = ftp://c/", "e.conf:2: source: unknown kind of URL"},
        {"[camera a]\nuser = caf\xE9", "e.conf:2: user: the value is not UTF-8"},
        {"\n[camera a]\n[http]", "e.conf:2: camera a: it needs a line source"},
        {"[camera a]\n[camera a]", "e.conf:2: there is already a camera a, on line 1"},
        {"[http]\ntoken =\u00A0x", "e.conf:2: token: the line has a no-break space"},
        {"[camera]", "e.conf:1: a camera needs a name"},
        {"[camera a/b]", "e.conf:1: a camera's name"},
        {"[cameras]", "e.conf:1: unknown section [cameras]"},
        {"[mqtt]\nuser = a", "e.conf:2: user: [mqtt] needs a line host"},
        {"[mqtt]\nhost = ws://b", "e.conf:2: host: egret speaks MQTT over TCP"},
        {"[mqtt]\nhost = b/topic", "e.conf:2: host: expected one name or address"},
        {"[mqtt]\nhost = b 1883", "e.conf:2: host: expected one name or address"},
        {"[mqtt]\nhost = b:70000", "e.conf:2: host: expected one name or address"},
        {"[mqtt]\nhost = mqtt://a:p/w@b", "e.conf:2: host: the URL's login is ambiguous"},
        {"[mqtt]\nhost = b:1\nport = 2", "e.conf:3: port: the host has port 1"},
        {"[mqtt]\nhost = mqtts://b\ntls = no", "e.conf:3: tls: it is off, but the host"},
        {"[mqtt]\nhost = b\npassword = p", "e.conf:3: password: it needs a line user"},
        {"[mqtt]\nprefix = a/#", "e.conf:2: prefix: expected a topic"},
        {"[webhook a]", "e.conf:1: webhook a: it needs a line url"},
        {"[webhook a]\nurl = file:///a", "e.conf:2: url: it needs a line url = http://"},
        {"[webhook a]\nurl = http://h\nheader = Bearer x", "e.conf:3: header: expected a name"},
        {"[webhook a]\nurl = http://h\ncamera = b", "e.conf:3: camera: there is no camera b"},
        {"[webhook a]\nsend = new, all", "e.conf:2: send: expected new or update or end"},
        {"[webhook a]\n[webhook a]", "e.conf:2: there is already a webhook a, on line 1"},
        {"[http", "e.conf:1: a section looks like"},
        {"fps = 1", "e.conf:1: fps: put it under a section"},
        {"[http]\r\rwords", "e.conf:3: expected key = value"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_null(read_text(cases[i][0]), "%s", cases[i][0]);
        expect_message(error, cases[i][1]);
    }
}

Test(config, restarts_a_camera_only_for_what_its_stream_or_model_needs)
{
    const struct {
        const char *line;
        bool restarts;
    } cases[] = {
        {"fps = 10.0", false}, {"threshold = 0.9", false}, {"update_interval = 5", false},
        {"fps = 5", true},     {"password = p", true},     {"method = paper", true},
        {"loop = on", true},   {"min_height = 80", true},
    };
    CameraConfig plain = camera_config_copy(read_cameras("[camera a]\nsource = x\n"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("\n[camera a]\nsource = ./x\n", cases[i].line, NULL);
        cr_expect_eq(camera_config_needs_restart(&plain, read_cameras(text)), cases[i].restarts,
                     "%s", cases[i].line);
    }
    camera_config_clear(&plain);
}
