/* Included by outside.cl, whose marks it shares. */
#define CELL(grid, x, y) (grid)[(y) * 4 + (x)]

static inline void put(int cells[], int at)
{
    cells[at] = 1; //! write-outside-array: element 4 of the private array `few[4]`, which has 4 elements
}
