#include "daemon/http/form.h"

#include <criterion/criterion.h>

#define TYPE "multipart/form-data; boundary=B"
#define BODY(disposition) "--B\r\nContent-Disposition: " disposition "\r\n\r\na\r\nb\r\n--B--"

Test(form, reads_each_spelling_of_a_boundary_and_a_name)
{
    const char *const cases[][2] = {
        {TYPE, BODY("form-data; name=\"image\"")},
        {TYPE "; charset=UTF-8", BODY("form-data; name=image; filename=a; filename*=utf-8''a")},
        {"Multipart/Form-Data;charset=utf-8;boundary=\"B\"", BODY("form-data;NAME=image")},
        {TYPE, "preamble\r\n" BODY("form-data; filename=\"\xFF; name=x\"; name=image") "\r\n"},
        {TYPE, "--B\r\nContent-Type: a/b\r\ncontent-disposition: form-data; name=image\r\n\r\n"
               "\r\n" BODY("form-data; name=image")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Form *form = form_parse(cases[i][0], cases[i][1], strlen(cases[i][1]), &(Error){""});
        cr_assert(form && form_field(form, "image"), "%s", cases[i][1]);
        cr_expect_str_eq(form_field(form, "image")->str, "a\r\nb");
        form_free(form);
    }
}

Test(form, refuses_a_body_that_is_cut_anywhere_or_has_no_name)
{
    static const char WHOLE[] = BODY("form-data; name=image"), NAMELESS[] = BODY("form-data");
    Error error;
    for (size_t size = 1; size < strlen(WHOLE); size++) {
        g_autofree char *cut = g_memdup2(WHOLE, size);
        cr_expect_null(form_parse(TYPE, cut, size, &error));
    }
    cr_expect_null(form_parse(TYPE, NAMELESS, strlen(NAMELESS), &error));
    cr_expect_null(form_parse("text/plain; boundary=B", WHOLE, strlen(WHOLE), &error));
}
