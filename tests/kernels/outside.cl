/* Each line with a mark must get that finding, and no other line may get any. `a` and `b` have 16 elements,
 * `tile` has 8, `n` is 16, and there is one group of 4. */
#include "included.cl"

typedef struct {
    float3 place;
    int mass;
} body;

typedef struct {
    global int *cells;
} view;

constant int weights[3] = {1, 2, 1};

global int *either(global int *one, global int *other, int which)
{
    return which ? one + 1 : other;
}

kernel void run(global int *a, global int *b, local int *tile, int n)
{
    local float halo[2][4];
    int me = get_local_id(0), few[4] = {0}, sum = 0;
    if (me == 3) {
        sum += a[n]; //! read-past-buffer: run read element 16 of argument 0, `global int *a`, which is mem#1 with 16 elements (64 bytes), in work-item 3
        b[15 - n] = 1; //! write-before-buffer: element -1 of argument 1
        a[(long)n << 32]++; //! write-past-buffer: element 68719476736
        a[(b - a) + (n - 16)] = 1; //! -buffer: of argument 0
        sum += CELL(b, 0, n / 4); //! read-past-buffer: element 16 of argument 1
        tile[n / 2] = 1; //! write-outside-array: `local int *tile`, which has 8 elements
        halo[n / 8][0] = 1; //! write-outside-array: the local array `halo[2][4]`
        sum += weights[n - 13]; //! read-outside-array: the constant array `weights[3]`
        put(few, n / 4);
        *either(a, b, n) = either(a, b, n - 16)[n]; //! read-past-buffer: argument 1
        sum += ((global body *)a)[n / 8].mass; //! read-past-buffer: element 20 of argument 0
        ((global int4 *)b)[n / 4].y = 1; //! write-past-buffer: element 17
        sum += vload3(n / 3, a).x; //! read-past-buffer: 12 bytes at offset 60
        vstore_half(1.0f, 2 * n, (global half *)b); //! write-past-buffer: 2 bytes of element 16
        atomic_inc(a + n); //! write-past-buffer: element 16
        sum += fract(1.5f, (global float *)a + n); //! write-past-buffer: element 16
        sum += ((global int4 *)(a + 1))[n - 16].x; //! misaligned-access: not a multiple of 16
        view whole = {b};
        sum += whole.cells[n]; //! read-past-buffer: element 16 of argument 1
        global int *moving = a;
        moving = n > 99 ? b : 0;
        *moving = 1; //! null-access: wrote through a null pointer
    }
    event_t copied = async_work_group_copy(tile, a, n / 2 + 1, 0); //! write-outside-array: 36 bytes at offset 0
    wait_group_events(1, &copied);
    b[me] = sum + few[me];
}
