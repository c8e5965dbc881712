/* Included files, shared settings, password files and groups. */
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/reader.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

#define CAMERA(name) "[camera " name "]\nsource = rtsp://cam/\n"
#define LINE(name, camera) "[line " name "]\ncamera = " camera "\npoints = 0,0 1,1\n"

static Config *config;
static Error error;

static void clean_up(void)
{
    config_free(config);
    scratch_leave();
}

TestSuite(site, .init = scratch_enter, .fini = clean_up);

static Config *try_group(const char *group, const char *text)
{
    config_free(config);
    config = config_read(&(ConfigArguments){scratch_text("e.conf", text), .group = group}, &error);
    return config;
}

static const CameraConfig *read_group(const char *group, const char *text)
{
    cr_assert(try_group(group, text), "%s", error.message);
    return config->cameras;
}

static void expect_cameras(const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < config->camera_count; i++) {
        cr_expect_eq(config_find_camera(config, config->cameras[i].name), &config->cameras[i]);
        g_string_append(names, config->cameras[i].name);
    }
    cr_expect_str_eq(names->str, expected);
}

Test(site, includes_a_folder_in_order_and_without_backups)
{
    scratch_text("d/b.conf", CAMERA("d"));
    scratch_text("d/B.CONF", CAMERA("c"));
    scratch_text("d/10.conf", CAMERA("b"));
    const char *const others[] = {"d/b.conf~",         "d/#b.conf#", "d/.b.conf.swp", "d/._b.conf",
                                  "d/b.conf.dpkg-old", "d/README",   "d/old/b.conf"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        scratch_text(others[i], "not settings");
    cr_assert_eq(symlink("nowhere", "d/.#b.conf"), 0);
    const CameraConfig *cameras =
        read_group(NULL, CAMERA("a") "include = d\nfps = 3\n" CAMERA("e"));
    expect_cameras("abcde");
    cr_expect(cameras[0].fps == 3 && cameras[3].fps == 10);
}

Test(site, reads_a_config_map_once_and_through_its_links)
{
    scratch_text("..2027/a.conf", "[camera a]\nsource = a.mp4\n");
    cr_assert(symlink("..2027", "..data") == 0 && symlink("..data/a.conf", "a.conf") == 0);
    g_autofree char *source = g_canonicalize_filename("a.mp4", NULL);
    cr_expect_str_eq(read_group(NULL, "include = .")->source, source);
    expect_cameras("a");
}

Test(site, prefers_a_cameras_settings_to_its_groups_and_those_to_the_defaults)
{
    scratch_text("d/1.conf", CAMERA("a") CAMERA("b") "fps = 1\n" CAMERA("c") "group = south\n");
    scratch_text("d/2.conf", "[defaults]\nmodel = m\nloop = on\nrotate = 90\nmin_height = 50\n");
    const CameraConfig *cameras = read_group(
        NULL, "include = d\n[group north]\nfps = 2\n[defaults]\nfps = 3\ngroup = north\n");
    cr_expect(cameras[0].fps == 2 && cameras[1].fps == 1 && cameras[2].fps == 3);
    cr_expect_str_eq(cameras[0].group, "north");
    cr_expect(g_str_has_suffix(cameras[2].model, "/d/m") && !cameras[2].min_height_is_default);
    cr_expect(cameras[2].loop && cameras[2].orientation.quarter_turns == 1);
}

Test(site, prefers_a_cameras_own_login_in_any_form)
{
    scratch_text("key", "shared\n");
    const CameraConfig *cameras =
        read_group(NULL, "[defaults]\nuser = ann\npassword_file = key\n" CAMERA("a")
                             CAMERA("b") "password = own\n[camera c]\nsource = rtsp://bob:p@cam/");
    cr_expect_str_eq(cameras[0].password, "shared");
    cr_expect_str_eq(cameras[1].user, "ann");
    cr_expect_str_eq(cameras[1].password, "own");
    cr_expect(!cameras[2].user && !cameras[2].password);
}

Test(site, runs_an_added_camera_in_its_group_without_the_shared_login)
{
    scratch_text("s/groups/north/added.json",
                 "{\"camera\": [{\"name\": \"b\", \"source\": \"rtsp://other/\"}]}");
    const CameraConfig *cameras = read_group(
        "north", "[storage]\ndir = s\n[defaults]\npassword = p\ngroup = north\n" CAMERA("a"));
    expect_cameras("ab");
    cr_expect(cameras[0].password && !cameras[1].password);
}

Test(site, takes_only_the_line_ending_off_a_password)
{
    const char *const files[] = {" a #\"b ", " a #\"b \n", "\xEF\xBB\xBF a #\"b \r\n \r\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        scratch_text("key", files[i]);
        read_group(NULL, CAMERA("a") "password_file = key\n"
                                     "[mqtt]\nhost = mqtt://u:old@b\npassword_file = key");
        cr_expect_str_eq(config->cameras[0].password, " a #\"b ");
        cr_expect_str_eq(config->mqtt.password, " a #\"b ");
    }
}

Test(site, keeps_only_what_a_group_needs)
{
    const char *text = "[storage]\ndir = /s\n[mqtt]\nhost = b\nprefix = site\n"
                       "[http]\npublic_url = https://{group}.example.org\n[group spare]\n"
                       "[camera a]\nsource = x\ngroup = south\npassword_file = absent\n"
                       "[camera b]\nsource = x\ngroup = north\n"
                       "[camera c]\nsource = x\n"
                       "[webhook south]\nurl = http://h\ncamera = a\n"
                       "[webhook both]\nurl = http://h\ncamera = a, b\n"
                       "[webhook any]\nurl = http://h\n" LINE("door", "a") LINE("door", "b");
    read_group("north", text);
    expect_cameras("b");
    cr_expect_null(config_find_camera(config, "a"));
    cr_expect_eq(config_origin(config, "camera", "a"), ORIGIN_CONFIGURED);
    cr_assert(config->zone_count == 1 && config->webhook_count == 2);
    cr_expect_str_eq(config->zones[0].camera, "b");
    cr_expect_str_eq(config->webhooks[0].name, "both");
    cr_expect_str_eq(config->storage, "/s/groups/north");
    cr_expect_str_eq(config->mqtt.prefix, "site/north");
    cr_expect_str_eq(config->public_url, "https://north.example.org");

    read_group("default", text);
    expect_cameras("c");
    read_group("spare", text);
    expect_cameras("");
    cr_expect_null(try_group("south", text));
    expect_message(error, "e.conf:12: password_file: ");
    cr_expect_null(try_group("North", text));
    expect_message(error, "[group North]; the groups are default, north, south, spare");
}

Test(site, names_the_file_and_line_of_a_mistake)
{
    scratch_text("d/a.conf", "\n" CAMERA("a") "[http]\ntoken = t\n");
    scratch_text("key.conf", "fps = 1");
    scratch_text("late.conf", "[defaults]\naspect = wide");
    scratch_text("cycle.conf", "include = link");
    scratch_text("two", "a\nb\n");
    scratch_text("empty", "\n");
    cr_assert(symlink("e.conf", "link") == 0 && mkfifo("pipe", 0600) == 0);
    const char *const cases[][2] = {
        {CAMERA("b") "include = key.conf", "key.conf:1: fps: put it under a section"},
        {CAMERA("b") "include = late.conf", "late.conf:2: aspect: "},
        {CAMERA("a") "include = d", "a.conf:2: there is already a camera a, on line 1 of e.conf"},
        {"[http]\ntoken = u\ninclude = d", "a.conf:5: token: already set on line 2 of e.conf"},
        {"include = cycle.conf", "link is included twice, or includes itself"},
        {"include = d/*.conf", "No such file or directory; name the folder"},
        {"include = pipe", "pipe: not a configuration file"},
        {"include =", "e.conf:1: include: expected a folder or a file"},
        {"[defaults]\nsource = x", "e.conf:2: source: cameras cannot share it"},
        {"[defaults]\nfsp = 1", "e.conf:2: fsp: unknown key; [defaults] takes user, "},
        {"[defaults a]", "e.conf:1: [defaults] takes no name"},
        {"[group a]\ngroup = b", "e.conf:2: group: a group cannot be in another"},
        {"[group n]\n" CAMERA("a") "group = N", "e.conf:4: group: the groups n and N differ only"},
        {"[group a b]", "e.conf:1: a group's name"},
        {CAMERA("a") "group = ..", "e.conf:3: group: a group's name"},
        {CAMERA("a") "password_file = two", "two: expected one line"},
        {CAMERA("a") "password_file = empty", "empty: expected one line"},
        {CAMERA("a") "password_file = pipe", "pipe: not a file"},
        {CAMERA("a") "[defaults]\npassword = p\npassword_file = two",
         "e.conf:5: password_file: give"},
        {"[mqtt]\nhost = b\npassword_file = two", "e.conf:3: password_file: it needs a line user"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_null(try_group(NULL, cases[i][0]), "%s", cases[i][0]);
        expect_message(error, cases[i][1]);
    }
}

Test(site, limits_how_deep_files_include_each_other)
{
    for (int i = 1; i <= 8; i++) {
        g_autofree char *path = g_strdup_printf("%d", i);
        g_autofree char *text = g_strdup_printf("include = %d", i + 1);
        scratch_text(path, text);
    }
    cr_expect_null(try_group(NULL, "include = 1"));
    expect_message(error, "more than 8 deep");
}

Test(site, finds_a_groups_cameras_among_a_thousand)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(text, CAMERA("c%d") "group = g%d\n" LINE("door", "c%d"), i, i % 400,
                               i);
    read_group("g7", text->str);
    expect_cameras("c7c407c807");
    cr_expect_eq(config->zone_count, 3);
}
