/* For the scenes in which the host's side matters. */
kernel void run(global const int *from, global int *to, int at)
{
    to[at] = from[0];
}

typedef struct {
    int count;
    char mode;
} options;

kernel void draw(write_only image2d_t picture, options how)
{
    write_imagef(picture, (int2)(how.count, 1), (float4)(1));
}
