/* The tools, in the order in which a call meets them. Each is a `const struct tool NAME_tool`.
 * Define TOOL(name) and include this file. */

/* These see a call as the program made it. */
TOOL(trace)
TOOL(summary)
TOOL(causes)

/* These may refuse a call, or change it for the driver. */
TOOL(check)
TOOL(sync)

/* This one is nearest to the driver, so that no other tool sees its changes. */
TOOL(profile)

#undef TOOL
