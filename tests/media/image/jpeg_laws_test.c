/* What must hold of a JPEG of any frame and box, tried on seeded random ones. A synthetic frame
 * has no byte to spare, so AddressSanitizer sees any read beyond it. */
#include <criterion/criterion.h>
#include <turbojpeg.h>

#include "media/image/jpeg.h"
#include "tests/support/synthetic.h"

enum { TRIALS = 150, LIGHT = 235 };

static Random rng = {1};

typedef struct {
    int width, height;
    int lightest;
} DecodedJpeg;

/* Takes the reference. */
static DecodedJpeg decode(GBytes *encoded)
{
    cr_assert_not_null(encoded);
    size_t size;
    const uint8_t *jpeg = g_bytes_get_data(encoded, &size);
    tjhandle decoder = tjInitDecompress();
    DecodedJpeg decoded = {0};
    cr_assert_eq(tjDecompressHeader3(decoder, jpeg, size, &decoded.width, &decoded.height,
                                     &(int){0}, &(int){0}),
                 0);
    g_autofree uint8_t *grey = g_malloc((size_t)decoded.width * decoded.height);
    cr_assert_eq(tjDecompress2(decoder, jpeg, size, grey, 0, 0, 0, TJPF_GRAY, 0), 0);
    for (int i = 0; i < decoded.width * decoded.height; i++)
        decoded.lightest = MAX(decoded.lightest, grey[i]);
    tjDestroy(decoder);
    g_bytes_unref(encoded);
    return decoded;
}

/* From 2 to about 1,200 pixels a side, odd or even, and small as often as large. */
static Frame any_frame(void)
{
    int most = 1200 >> random_below(&rng, 7);
    int width = 2 + random_below(&rng, most);
    Frame frame = frame_new(width, 2 + random_below(&rng, most));
    frame.full_range = random_chance(&rng, 0.5F);
    return frame;
}

Test(jpeg_laws, a_thumbnail_is_a_square_of_a_useful_size_that_shows_the_middle_of_its_box)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Frame frame = any_frame();
        float width = (float)frame.y.width, height = (float)frame.y.height;
        float x = random_between(&rng, -0.5F, 1.5F) * width;
        float y = random_between(&rng, -0.5F, 1.5F) * height;
        Box box = {.w = random_between(&rng, 0, 2 * width)};
        box.h = random_between(&rng, 0, 2 * height);
        box.x = x - box.w / 2;
        box.y = y - box.h / 2;
        frame_paint(&frame, (Box){x - 8, y - 8, 16, 16}, LIGHT);

        DecodedJpeg decoded = decode(frame_to_thumbnail(&frame, box));
        int room = MIN(frame.y.width, frame.y.height) & ~1;
        cr_assert_eq(decoded.width, decoded.height);
        cr_assert(decoded.width >= MIN(160, room) && decoded.width <= MIN(480, room));
        if (x >= 0 && x < width && y >= 0 && y < height)
            cr_assert_gt(decoded.lightest, LIGHT - 20, "trial %d", trial);
        frame_clear(&frame);
    }
}

Test(jpeg_laws, a_whole_frame_is_halved_to_even_sides)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Frame frame = any_frame();
        int halvings = random_below(&rng, 4);
        int width = frame.y.width >> halvings & ~1, height = frame.y.height >> halvings & ~1;
        GBytes *encoded = frame_to_jpeg(&frame, halvings);
        cr_assert_eq(encoded != NULL, width > 0 && height > 0);
        if (encoded) {
            DecodedJpeg decoded = decode(encoded);
            cr_assert(decoded.width == width && decoded.height == height);
            cr_assert_float_eq(decoded.lightest, frame.full_range ? 128 : 130, 1); /* mid-grey */
        }
        frame_clear(&frame);
    }
}
