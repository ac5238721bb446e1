/* The tools, in the order in which a call meets them. Each is a `const struct tool NAME_tool`.
 * Define TOOL(name) and include this file. */

/* observe/: these see a call as the program made it, and change nothing that it could notice. */
TOOL(trace)
TOOL(summary)
TOOL(causes)
#if __has_include("tools/observe/hazards/hazards.h")
TOOL(hazards)
#endif
#if __has_include("tools/observe/simulator/simulator.h")
TOOL(simulator)
#endif

/* guard/: these may refuse a call, change it for the driver, or add commands. */
TOOL(check)
#if __has_include("tools/guard/contents/contents.h")
TOOL(contents)
#endif
TOOL(sync)

/* device/: these stand in for the driver, so the own calls of the tools above pass through them too. They are
 * all those that follow `sync`. */
#if __has_include("tools/device/like/like.h")
TOOL(like)
#endif
#if __has_include("tools/device/kernels/kernels.h")
TOOL(kernels)
#endif
TOOL(profile)

#undef TOOL
