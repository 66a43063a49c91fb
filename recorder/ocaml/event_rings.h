/* Turns on OCaml 5's Runtime_events, and copies its rings into the recording from a thread of ours.
 *
 * The rings are only read, so the program and other tools can consume them too. Call these without the platform's
 * lock. All but the first do nothing unless it has been called. */
#ifndef HF_RECORDER_OCAML_EVENT_RINGS_H
#define HF_RECORDER_OCAML_EVENT_RINGS_H

/* These three need the runtime. */
void hf_event_rings_start(void);

/* A fork gets rings of its own after our fork handlers have run. This finds them. */
void hf_event_rings_follow_fork(void);

/* Before exec or _exit, which keep the runtime from removing its file. */
void hf_event_rings_remove_file(void);

/* Copies what the rings hold now. */
void hf_event_rings_drain(void);
void hf_event_rings_stop(void);

#endif
