# The rules that the command knows are those of the manual's tables, so a rule is added in one place.

# Run as a script, this file writes the rules of the pages in FOLDER to OUTPUT, as C.
if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB pages "${FOLDER}/*.md")
  set(rows "")
  foreach(page IN LISTS pages)
    file(READ "${page}" text)
    # These characters have a meaning in CMake's lists or in C's strings.
    string(REPLACE "\\" "" text "${text}")
    string(REGEX REPLACE "\\[([^]\n]*)\\]\\([^)\n]*\\)" "\\1" text "${text}")
    string(REPLACE ";" "\\073" text "${text}")
    string(REPLACE "[" "\\133" text "${text}")
    string(REPLACE "]" "\\135" text "${text}")
    string(REPLACE "\"" "\\042" text "${text}")
    string(REGEX MATCHALL "\n\\| rule \\|[^\n]*(\n\\|[^\n]*)*" tables "${text}")
    string(REGEX MATCHALL "\n\\| `[^|]*\\| [^|]*" lines "${tables}")
    foreach(line IN LISTS lines)
      string(REGEX MATCH "\\|([^|]*)\\|(.*)" cells "${line}")
      string(STRIP "${CMAKE_MATCH_2}" meaning)
      string(REGEX MATCHALL "`[a-z0-9-]+`" names "${CMAKE_MATCH_1}")
      string(REPLACE "`" "" names "${names}")
      foreach(name IN LISTS names)
        string(APPEND rows "    {\"${name}\", \"${meaning}\"},\n")
      endforeach()
    endforeach()
  endforeach()
  file(WRITE "${OUTPUT}" "#include \"cli/check/rules.h\"\nconst struct known_rule known_rules[] = {\n${rows}    {0}};\n")
  return()
endif()

file(GLOB manual_pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
add_custom_command(OUTPUT known_rules.c
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/docs" -DOUTPUT=known_rules.c -P "${CMAKE_CURRENT_LIST_FILE}"
  DEPENDS ${manual_pages} "${CMAKE_CURRENT_LIST_FILE}" VERBATIM)
target_sources(clutch PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/known_rules.c")
