/* Linked into the library of a coverage build, so that the probe's child, which must leave without
 * running exit handlers, is counted too. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void __gcov_dump(void);
_Noreturn void __real__exit(int status);

_Noreturn void __wrap__exit(int status)
{
    __gcov_dump();
    __real__exit(status);
}
// NOLINTEND(bugprone-reserved-identifier)
