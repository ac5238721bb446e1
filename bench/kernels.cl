/* The kernels of kernels.py. All have the same parameters. */
#define TILE 16

kernel void saxpy(global const float *x, global const float *unused, global float *y, int n)
{
    int i = get_global_id(0);
    y[i] += 2.0f * x[i];
}

kernel void stencil(global const float *in, global const float *unused, global float *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[y * n + x] = 0.25f * (in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x]);
}

kernel void product(global const float *a, global const float *b, global float *c, int n)
{
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void reduction(global const float *in, global const float *unused, global float *sums, int n)
{
    local float partial[TILE * TILE];
    int me = get_local_id(0);
    partial[me] = in[get_global_id(0)];
    for (int step = TILE * TILE / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step)
            partial[me] += partial[me + step];
    }
    if (me == 0)
        sums[get_group_id(0)] = partial[0];
}
