/* What `holdfast run` and the recorder agree on, for a program that gets SIGTERM or SIGINT. */
#ifndef HF_RECORDING_STOPPING_H
#define HF_RECORDING_STOPPING_H

/* `run` makes this file in its scratch directory as soon as it gets either signal. */
#define HF_STOPPING_FILE "stopping"

enum {
    /* The longest that a snapshot may keep the signal from the program. */
    HF_STOP_DELAY_MS = 2000
};

#endif
