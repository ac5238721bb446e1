/* The file that the witness leaves for each process, PID.scene. It is a row of fields. Each begins with one
 * of these letters, and ends in a NUL. Only the command that carries the witness reads it. */
#ifndef CLUTCH_CLI_SCENE_H
#define CLUTCH_CLI_SCENE_H

#define SCENE_SUFFIX ".scene"

enum scene_field {
    SCENE_LOADER = 'L',
    SCENE_PROGRAM = 'P',
    SCENE_FOLDER = 'F',
    SCENE_VARIABLE = 'V',
    SCENE_LIBRARY = 'S'
};

#endif
