#include "site.h"

static void add_layer(const char *name, const char *options)
{
    put_fake("layer", format("%s.so", name), format("name=%s,%s", name, options));
}

TEST(the_last_layer_is_called_first_and_the_systems_last)
{
    add_driver("good", "icd2=pure");
    add_layer("a", "");
    add_layer("b", "");
    add_layer("one", "");
    add_layer("two", "");
    put("layers/2.lay", "@/b.so\r\n");
    put("layers/1.lay", "../a.so");
    set("OPENCL_LAYERS", "@/one.so::@/two.so:@/one.so");
    client("route");
    expect(last.out, "a init new\nb init new\none init new\ntwo init new\nroute: two>one>b>a>driver\n"
                     "two deinit with 1\none deinit with 1\nb deinit with 1\na deinit with 1\n");
}

TEST(old_style_layers_work_and_are_not_deinitialised)
{
    add_driver("good", "");
    put_fake("old_layer", "old.so", "name=old");
    add_layer("both", "");
    set("OPENCL_LAYERS", "@/old.so:@/both.so");
    set("OCL_ICD_FORCE_LEGACY_TERMINATION", "T");
    client("route");
    expect(last.out, "old init old\nboth init old\nroute: both>old>driver\n");
    expect_no(last.out, "deinit");
}

TEST(tables_may_be_shorter_or_longer_than_ours)
{
    add_driver("good", "");
    add_layer("short", "slots=4");
    add_layer("long", "slots=400");
    set("OPENCL_LAYERS", "@/short.so:@/long.so");
    client("route");
    expect(last.out, "route: long>short>driver\n");
}

TEST(broken_layers_are_skipped_with_their_reason)
{
    static const char *const cases[][2] = {{"version", "it is for version 200"},
                                           {"info", "clGetLayerInfo returned CL_INVALID_VALUE"},
                                           {"init", "clInitLayerWithProperties returned CL_INVALID_VALUE"},
                                           {"no-table", "it gave no dispatch table"}};
    add_driver("good", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        add_layer(cases[i][0], format("fault=%s", cases[i][0]));
        put(format("layers/%s.lay", cases[i][0]), format("@/%s.so", cases[i][0]));
    }
    put_fake("helper", "plain.so", "");
    add_layer("sound", "");
    set("OPENCL_LAYERS", "@/gone.so:@/plain.so:@/sound.so");
    client("route");
    expect(last.out, "route: sound>driver\n");
    client("report");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(last.out, format("%s=bad-layer!: %s", cases[i][0], cases[i][1]));
    expect(last.out, "gone=missing-library!");
    expect(last.out, "plain=bad-layer!");
}

TEST(a_layer_may_call_opencl_while_it_starts)
{
    add_driver("good", "platforms=2");
    add_layer("curious", "reenter=1");
    set("OPENCL_LAYERS", "@/curious.so");
    client("route");
    expect(last.out, "curious sees 2 and 2\n");
}

TEST(layers_and_the_tracer_get_handles_before_anything_reads_them)
{
    add_driver("good", "");
    add_layer("guard", "");
    set("OPENCL_LAYERS", "@/guard.so");
    client("invented_handles");
    expect(last.out, "invented: -35 -35\n");
    set("OCL_ICD_DEBUG", "all");
    client("invented_handles");
    expect(last.err, "clFinish(command_queue=queue@0xbad00) = CL_INVALID_QUEUE_PROPERTIES (-35)");
}

TEST(layers_past_the_limit_are_refused)
{
    add_driver("good", "");
    for (int i = 0; i < 65; i++) {
        add_layer(format("%d", i), "");
        put(format("layers/%02d.lay", i), format("@/%d.so", i));
    }
    expect_platforms("good");
    expect(last.out, "63=loaded");
    expect(last.out, "64=over-limit!");
}
