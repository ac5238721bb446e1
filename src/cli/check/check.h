#ifndef CLUTCH_CLI_CHECK_CHECK_H
#define CLUTCH_CLI_CHECK_CHECK_H

/* The hidden subcommand that the pytest plugin runs. See test_report.c. */
#define TEST_REPORT_COMMAND "--test-report"
int report_on_test(void);

#endif
