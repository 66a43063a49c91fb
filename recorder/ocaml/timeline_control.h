/* Turns --timeline on and off. */
#ifndef HF_RECORDER_OCAML_TIMELINE_CONTROL_H
#define HF_RECORDER_OCAML_TIMELINE_CONTROL_H

/* Needs the runtime, and a session. */
void hf_timeline_start(void);

/* Needs neither. */
void hf_timeline_stop(void);

#endif
