/* Correct code in awkward forms. It must get no finding, and give the results that it gives unchecked. The
 * arguments are those of outside.cl. */
typedef struct __attribute__((packed)) {
    char tag;
    int value;
} packed;

typedef struct {
    int count;
    int items[1];
} list;

typedef struct {
    float4 colour;
    global int *cells;
} view;

#ifdef cl_khr_byte_addressable_store
#define FROM_DRIVER __OPENCL_VERSION__
#elif __OPENCL_VERSION__ >= 100
#define FROM_DRIVER 1
#endif
/* No driver's own name looks like this one, and pocl defines it. */
#ifdef SCHAR_MAX
#define GUESSED 3
#else
#define GUESSED 5
#endif
#define ROUNDS 2

inline int twice(int x);
__attribute__((overloadable)) int sum_of(global const int *cells) { return cells[0] + cells[1]; }
__attribute__((overloadable)) int sum_of(private const int cells[2]) { return cells[0] + cells[1]; }
void advance(global int **pointer, int by) { *pointer += by; }
int bump(global int *cell) { return ++*cell; }
int nothing(void) { return sizeof __func__; }
int around(local const int *cells, int at)
{
    int sum = 0;
    for (int i = -1; i <= 1; i++)
        sum += cells[(at + i) & 3] * cells[(at - i) & 3] + cells[(at * i) & 3];
    return sum;
}
global int *either(global int *one, global int *other, int which)
{
    if (which)
        return one;
    return other;
}
kernel void called(global int *b, int at) { b[at] += 3; }

kernel void run(global int *a, global int *b, local int *tile, int n)
{
    local int ring[4];
    int me = get_local_id(0), pair[2] = {me, n}, sum = FROM_DRIVER + GUESSED + nothing();
    global int *mine = b + 4 * me, *before = a - 1, *end = &a[n], *moved = a;
    sum += before[1] + end[-1] + 2[a] + sizeof a[1000] + (n < 16 ? a[1000] : 0) + (n < 16 && a[1000]);
    sum += ((global packed *)a)[n - 5].value + ((global list *)a)->items[n - 2] + vload3(0, end - 3).z;
    sum += sum_of(a) + sum_of(pair) + twice(as_int(as_float(a[me])));
    advance(&moved, n);
    view whole = {(float4)(a[1]), a}, copy = whole;
    sum += moved[-1] + copy.cells[n - 1] + *(global int *)((size_t)a + 4) + (int)copy.colour[me];
#pragma unroll ROUNDS
    for (global int *p = a, *q = end; p != q; p++)
        sum += *p * clz(((global uchar *)p)[0]);
    int4 four = (int4)vload4(0, a).y + (int4)(a[2]);
    ((global int4 *)mine)->xz = four.lo;
    ((global int4 *)b)[me].odd.y += sum;
    mine[1] += bump(mine + 1);
    mine[0] = mine[2] = mine[3]-- - 1;
    called(b, 4 * me);
    tile[me] = sum + *either(a, mine, me & 1);
    ring[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    mine[3] += around(ring, me) + around(ring, n) + around(ring, sum);
    int ck = 1; /* A program's short names must not meet the twin's own. */
    mine[ck]++;
    ((global float *)mine)[2] += 0.1f * tile[3 - me];
}

inline int twice(int x) { return 2 * x; }
