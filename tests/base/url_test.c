#include "base/url.h"

#include <glib.h>

#include "tests/support/expect.h"

static Address address;
static Error error;

static void clean_up(void)
{
    address_clear(&address);
}

TestSuite(address, .fini = clean_up);

Test(address, takes_the_login_out_of_a_url)
{
    cr_assert(address_parse("RTSP://ad%20min:p@ss%2F%3F%25:x@cam:554/live?a=b", &address, &error));
    cr_expect_eq(address.kind, ADDRESS_RTSP);
    cr_expect_str_eq(address.user, "ad min");
    cr_expect_str_eq(address.password, "p@ss/?%:x");
    cr_expect_str_eq(address.uri, "rtsp://cam:554/live?a=b");
}

Test(address, shows_neither_path_nor_query)
{
    cr_assert(address_parse("http://[::1]:81/pass=a/video.cgi?pwd=b", &address, &error));
    cr_expect_str_eq(address.name, "http://[::1]:81");
    cr_expect(!address.user && !address.password);
}

Test(address, prefers_a_login_given_apart)
{
    cr_assert(address_parse("rtsp://ann:old@cam/", &address, &error));
    address_set_login(&address, NULL, "new");
    cr_expect_str_eq(address.user, "ann");
    cr_expect_str_eq(address.password, "new");
}

Test(address, refuses_without_quoting_what_may_be_a_password)
{
    const char *const urls[] = {"rtsp://u:12/secret@cam/", "rtsp://u:secret%@cam/",
                                "rtsp://u:secret/live",    "ftp://u:secret@cam/",
                                "rtsp://u:secret@/live",   "u:secret@rtsp://cam/"};
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
        cr_expect_not(address_parse(urls[i], &address, &error), "%s", urls[i]);
        cr_expect_null(strstr(error.message, "secret"), "%s", error.message);
    }
}

Test(address, escapes_a_path)
{
    cr_assert(address_parse("/clips/café #1.mp4", &address, &error));
    cr_expect_eq(address.kind, ADDRESS_FILE);
    cr_expect_str_eq(address.uri, "file:///clips/caf%C3%A9%20%231.mp4");
}

Test(address, knows_a_device_by_url_or_path)
{
    const char *const spellings[] = {"v4l2:///dev/video2", "/dev/video2"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        cr_assert(address_parse(spellings[i], &address, &error));
        cr_expect_eq(address.kind, ADDRESS_DEVICE);
        cr_expect_str_eq(address.uri, "v4l2:///dev/video2");
        address_clear(&address);
    }
}
