/* The tools, in the order in which a call meets them. Each is a `const struct tool NAME_tool`.
 * Define TOOL(name) and include this file. */

/* observe/: these see a call as the program made it, and change nothing that it could notice. */
TOOL(trace)
TOOL(summary)
TOOL(causes)
TOOL(hazards)
TOOL(simulator)

/* guard/: these may refuse a call, change it for the driver, or add commands. */
TOOL(check)
TOOL(contents)
TOOL(sync)

/* device/: these stand in for the driver, so the own calls of the tools above pass through them too. They are
 * all those that follow `sync`. */
TOOL(like)
TOOL(kernels)
TOOL(profile)

#undef TOOL
