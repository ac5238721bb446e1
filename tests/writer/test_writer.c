#include "base/json_writer.h"

#include <setjmp.h>

#include <cmocka.h>

#define UNUSED __attribute__((unused))

static void expect_sample(enum json_style style, const char *wanted)
{
    struct text text;
    text_init(&text);
    struct json_writer json = {.out = wanted ? &text : NULL, .style = style};
    json_begin_object(&json, NULL);
    json_put_string(&json, "name", "a\"\n\xFF");
    json_begin_array(&json, "items");
    json_begin_object(&json, NULL);
    json_put_word(&json, "word", "CL_TRUE");
    json_put_string(&json, "none", NULL);
    json_end_object(&json);
    json_begin_array(&json, NULL);
    json_end_array(&json);
    json_end_array(&json);
    json_put_bool(&json, "ok", true);
    json_end_object(&json);
    assert_string_equal(text.data, wanted ? wanted : "");
    text_free(&text);
}

static void each_style_lays_out_the_same_values(UNUSED void **state)
{
    expect_sample(
        JSON_COMPACT,
        "{\"name\":\"a\\\"\\n\\ufffd\",\"items\":[{\"word\":\"CL_TRUE\",\"none\":null},[]],\"ok\":true}");
    expect_sample(JSON_ROOMY, "{\n  \"name\": \"a\\\"\\n\\ufffd\",\n  \"items\": [\n"
                              "    {\"word\": \"CL_TRUE\", \"none\": null}, []],\n  \"ok\": true\n}");
    expect_sample(JSON_PLAIN, "{name=\"a\\\"\\n\\xff\", items=[{word=CL_TRUE, none=NULL}, []], ok=true}");
    expect_sample(JSON_COMPACT, NULL);
}

static void numbers_keep_every_digit(UNUSED void **state)
{
    struct text text;
    text_init(&text);
    struct json_writer json = {.out = &text};
    json_put_unsigned(&json, NULL, 0);
    json_put_unsigned(&json, NULL, UINT64_MAX);
    json_put_signed(&json, NULL, INT64_MIN);
    json_put_decimal(&json, NULL, -5, 3);
    json_put_decimal(&json, NULL, 12340, 1);
    json_put_decimal(&json, NULL, INT64_MAX, 19);
    assert_string_equal(text.data,
                        "0,18446744073709551615,-9223372036854775808,-0.005,1234.0,0.9223372036854775807");
    text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_style_lays_out_the_same_values),
        cmocka_unit_test(numbers_keep_every_digit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
