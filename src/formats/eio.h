/* Eio's events as timeline events, whether they come from a Runtime_events ring or from eio-trace's file.
 *
 * Fibers are tasks. Cancellation contexts, promises and the other things that fibers wait on are objects, and a fiber
 * is created by its context. Most events leave out the fiber that is running, so it is tracked for each lane. */
#ifndef HF_FORMATS_EIO_H
#define HF_FORMATS_EIO_H

#include "formats/timeline_output.h"

typedef enum {
    HF_EIO_FIBER,          /* id */
    HF_EIO_CREATE_FIBER,   /* id, context */
    HF_EIO_CREATE_CONTEXT, /* id, text: its kind */
    HF_EIO_CREATE_OBJECT,  /* id, text: its kind */
    HF_EIO_EXIT_FIBER,     /* id */
    HF_EIO_EXIT_CONTEXT,
    HF_EIO_SUSPEND_FIBER, /* text */
    HF_EIO_TRY_GET,       /* id */
    HF_EIO_GET,           /* id */
    HF_EIO_PUT,           /* id */
    HF_EIO_NAME,          /* id, text */
    HF_EIO_ERROR,         /* id, text */
    HF_EIO_LOG,           /* text */
    HF_EIO_ENTER_SPAN,    /* text */
    HF_EIO_EXIT_SPAN,
    HF_EIO_DOMAIN_SPAWN, /* id: the parent fiber */
    HF_EIO_SLEEP,
    HF_EIO_WAKE,
} hf_eio_kind;

typedef struct {
    hf_eio_kind kind;
    uint64_t id;
    uint64_t context;
    hf_slice text;
} hf_eio_event;

typedef struct {
    uint64_t running;   /* a fiber, or HF_NO_TASK */
    uint64_t suspended; /* the one that ran last */
    uint64_t spawner;   /* of a domain whose first fiber has yet to run */
} hf_eio_lane;

/* A zeroed one is empty. */
typedef struct {
    hf_vector(hf_eio_lane) lanes;
    hf_map innermost; /* context, by the fiber or lane that entered it */
    hf_map outer;     /* context, by the open one inside it */
    hf_map reusable;  /* the objects that a put does not resolve */
} hf_eio;

void hf_eio_deinit(hf_eio *eio);

/* For the output's current record. */
hf_error *hf_eio_emit(hf_eio *eio, hf_timeline_output *output, const hf_eio_event *event) HF_MUST_USE;

/* The fiber that runs on the lane, or HF_NO_TASK. */
uint64_t hf_eio_running(const hf_eio *eio, uint32_t lane);

/* After a loss of events, what runs on the lane is not known. */
void hf_eio_forget(hf_eio *eio, uint32_t lane);

#endif
