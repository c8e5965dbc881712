#include "media/image/image.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

TestSuite(image, .init = scratch_enter, .fini = scratch_leave);

static Error error;

static void expect_flat(const Plane *plane, int width, int height, int value)
{
    cr_assert(plane->width == width && plane->height == height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            cr_assert_eq(plane_row(plane, y)[x], value, "%d is not %d", plane_row(plane, y)[x],
                         value);
}

Test(image, converts_odd_sizes_to_full_range_bt601)
{
    const struct {
        uint32_t rgb;
        int y, u, v;
    } colours[] = {
        {0x000000, 0, 128, 128}, {0xFFFFFF, 255, 128, 128}, {0xFF0000, 76, 85, 255},
        {0x00FF00, 150, 44, 21}, {0x0000FF, 29, 255, 107},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(colours); i++) {
        Image *image = image_load(scratch_png("a.png", 5, 3, colours[i].rgb), &error);
        cr_assert(image, "%s", error.message);
        const Frame *frame = image_frame(image);
        cr_expect(frame->full_range);
        expect_flat(&frame->y, 5, 3, colours[i].y);
        expect_flat(&frame->u, 3, 2, colours[i].u);
        expect_flat(&frame->v, 3, 2, colours[i].v);
        image_free(image);
    }
}

/* A JPEG of 32x16 whose left half is white, tagged to be turned a quarter clockwise. */
static void write_sideways_jpeg(const char *path)
{
    static const char START[] = "\xFF\xD8"
                                "\xFF\xE1\0\x22"
                                "Exif\0\0MM\0\x2A\0\0\0\x08"
                                "\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    g_autoptr(GdkPixbuf) whole = gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, 32, 16);
    g_autoptr(GdkPixbuf) left = gdk_pixbuf_new_subpixbuf(whole, 0, 0, 16, 16);
    gdk_pixbuf_fill(whole, 0);
    gdk_pixbuf_fill(left, 0xFFFFFFFF);
    g_autofree char *jpeg = NULL;
    gsize size;
    cr_assert(gdk_pixbuf_save_to_buffer(whole, &jpeg, &size, "jpeg", NULL, NULL));

    g_autoptr(GString) tagged = g_string_new_len(START, sizeof START - 1);
    g_string_append_len(tagged, jpeg + 2, size - 2);
    cr_assert(g_file_set_contents(path, tagged->str, tagged->len, NULL));
}

Test(image, has_its_upright_size_in_its_header)
{
    int width, height;
    write_sideways_jpeg("a.jpg");
    cr_assert(image_size("a.jpg", &width, &height, &error), "%s", error.message);
    cr_expect(width == 16 && height == 32);
    cr_assert(image_size(scratch_png("b.png", 32, 16, 0), &width, &height, &error));
    cr_expect(width == 32 && height == 16);
}

Test(image, is_turned_upright)
{
    write_sideways_jpeg("a.jpg");
    Image *image = image_load("a.jpg", &error);
    cr_assert(image, "%s", error.message);
    const Plane *luma = &image_frame(image)->y;
    cr_assert(luma->width == 16 && luma->height == 32);
    cr_expect(plane_row(luma, 4)[8] > 240 && plane_row(luma, 28)[8] < 15);
    image_free(image);
}

Test(image, says_why_it_cannot_be_loaded)
{
    cr_expect_null(image_load("missing.png", &error));
    expect_message(error, "missing.png: No such file");
    cr_expect_null(image_load(scratch_text("text.png", "words"), &error));
    expect_message(error, "text.png: damaged");
    cr_expect_null(image_load(scratch_png("wide.png", FRAME_MAX_SIDE + 1, 1, 0), &error));
    expect_message(error, "wide.png: 16385x1 is too large");
}

static Image *decode_file(const char *path, int64_t max_pixels)
{
    char *contents;
    gsize size;
    cr_assert(g_file_get_contents(path, &contents, &size, NULL));
    g_autoptr(GBytes) bytes = g_bytes_new_take(contents, size);
    return image_decode(bytes, max_pixels, &error);
}

Test(image, is_decoded_from_bytes_up_to_a_limit)
{
    write_sideways_jpeg("a.jpg");
    const char *const paths[] = {"a.jpg", scratch_png("b.png", 32, 16, 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        Image *image = decode_file(paths[i], 512);
        cr_expect(image, "%s", error.message);
        image_free(image);
        cr_expect_null(decode_file(paths[i], 511));
        expect_message(error, "32x16 is too large");
    }
}

Test(image, is_not_decoded_from_bytes_of_other_formats)
{
    const char *svg = "<svg xmlns='http://www.w3.org/2000/svg' width='8' height='8'/>";
    cr_expect_null(decode_file(scratch_text("a.svg", svg), 512));
    expect_message(error, "not a JPEG");
    cr_expect_null(decode_file(scratch_text("empty", ""), 512));
    cr_expect_null(decode_file(scratch_text("a.bmp", "BMX bikes"), 512));
    expect_message(error, "damaged");
}

/* Loads an image of noise that is cut to a share of its length, less some bytes. */
static bool loads_when_cut(const char *format, double share, int less)
{
    g_autoptr(GdkPixbuf) noise = gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, 64, 64);
    for (gsize i = 0; i < gdk_pixbuf_get_byte_length(noise); i++)
        gdk_pixbuf_get_pixels(noise)[i] = (guchar)g_random_int();
    g_autofree char *bytes = NULL;
    gsize size;
    cr_assert(gdk_pixbuf_save_to_buffer(noise, &bytes, &size, format, NULL, NULL));
    cr_assert(g_file_set_contents("cut", bytes, (gssize)(share * size) - less, NULL));
    Image *image = image_load("cut", &error);
    bool loaded = image != NULL;
    image_free(image);
    return loaded;
}

Test(image, is_refused_if_cut_short_but_not_for_lack_of_its_end_mark)
{
    cr_expect(loads_when_cut("jpeg", 1, 2), "%s", error.message);
    cr_expect_not(loads_when_cut("jpeg", 0.9, 0));
    expect_message(error, "cut: the picture is damaged or cut short");
    cr_expect_not(loads_when_cut("png", 0.9, 0));
}

Test(image, lists_only_images_and_in_byte_order)
{
    const char *const files[] = {"f/b2.png",    "f/é.jpeg", "f/b10.png",    "f/Z.JPG",
                                 "f/._b10.png", "f/gt.txt", "f/d.png/a.png"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        scratch_text(files[i], "");
    g_auto(GStrv) paths = image_list("f", &error);
    cr_assert(paths, "%s", error.message);
    g_autofree char *listed = g_strjoinv(" ", paths);
    cr_expect_str_eq(listed, "f/Z.JPG f/b10.png f/b2.png f/é.jpeg");
}

Test(image, does_not_list_a_folder_without_any)
{
    cr_expect_null(image_list(".", &error));
    expect_message(error, "no pictures");
}
